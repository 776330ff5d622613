// A reader of MessagePack that trusts no length in it, and neither allocates nor recurses.
//
// The first value that is cut off or of the wrong type makes it fail. From then on every read gives
// zero or nothing, so a caller checks `failed` in its loops and once at the end.
#pragma once

#include "support/bytes.h"

namespace gantry::amdgpu {

class MessagePackReader {
 public:
  explicit MessagePackReader(Bytes bytes) : rest_(bytes) {}

  bool failed() const { return failed_; }

  // These two give the number of entries, which follow. An entry of a map is a key and a value.
  uint64_t read_map() { return expect(Type::kMap); }
  uint64_t read_array() { return expect(Type::kArray); }
  // Points into the caller's bytes.
  std::string_view read_string() { return as_text(take(expect(Type::kString))); }
  uint32_t read_uint32();
  bool read_bool() { return expect(Type::kBool) != 0; }
  // Passes over one value, with all that is nested in it.
  void skip();

 private:
  enum class Type { kMap, kArray, kString, kUnsigned, kBool, kOther };
  // What a value starts with. The number is the value itself, a count of entries, or, for strings
  // and kOther, the bytes that follow.
  struct Head {
    Type type;
    uint64_t number;
  };

  Head read_head();
  uint64_t expect(Type type);
  uint64_t read_big_endian(size_t bytes);
  Bytes take(uint64_t bytes);

  Bytes rest_;
  bool failed_ = false;
};

}  // namespace gantry::amdgpu
