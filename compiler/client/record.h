// Structures as bytes, for a file or for another process. Pure functions.
//
// A record is 8 letters that say what it is, a version, a checksum of the rest, and then its
// fields: a number as 8 little-endian bytes, and a text or a list as its length and its contents.
// A structure lists its fields in `static auto fields(auto& self)`, and one that can be a whole
// record has `static constexpr RecordFormat kFormat`. Records of every earlier version are read
// too.
#pragma once

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry::compiler {

struct RecordFormat {
  std::string_view magic;
  uint64_t version;
  const char* noun;

  bool starts(Bytes bytes) const { return as_text(bytes).starts_with(magic); }
};

// A list that records have from that version of their format on. In an earlier one it is empty.
template <uint64_t kVersion, class T>
struct ListSince : std::vector<T> {};

class RecordWriter {
 public:
  void put(uint64_t number);
  void put(const std::string& text);

  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list) {
      put(element);
    }
  }

  template <class T>
    requires requires(T& structure) { T::fields(structure); }
  void put(const T& structure) {
    std::apply([&](const auto&... field) { (put(field), ...); }, T::fields(structure));
  }

  std::string finish(const RecordFormat& format) const;

 private:
  std::string fields_;
};

// It trusts no length. Once a field is cut off, the rest read as empty and `finish` fails.
class RecordReader {
 public:
  static Result<RecordReader> open(const RecordFormat& format, Bytes record);
  // For a record that other bytes may follow. It checks no sum.
  static Result<RecordReader> open_prefix(const RecordFormat& format, Bytes record);

  void get(uint64_t& number);
  void get(std::string& text);

  template <class T>
  void get(std::vector<T>& list) {
    uint64_t count = 0;
    for (get(count); count > 0 && whole_; --count) {
      get(list.emplace_back());
    }
  }

  template <uint64_t kVersion, class T>
  void get(ListSince<kVersion, T>& list) {
    if (version_ >= kVersion) {
      get(static_cast<std::vector<T>&>(list));
    }
  }

  template <class T>
    requires requires(T& structure) { T::fields(structure); }
  void get(T& structure) {
    std::apply([&](auto&... field) { (get(field), ...); }, T::fields(structure));
  }

  Status finish() const;
  size_t bytes_left() const { return rest_.size(); }

 private:
  RecordReader(const RecordFormat& format, Bytes rest) : format_(format), rest_(rest) {}
  Bytes take(uint64_t bytes);

  RecordFormat format_;
  uint64_t version_ = 0;
  std::array<uint64_t, 2> checksum_{};
  Bytes rest_;
  bool whole_ = true;
};

inline Bytes bytes_of(std::string_view text) {
  return as_bytes(text.data(), text.size());
}

template <class T>
std::string encode(const T& structure) {
  RecordWriter writer;
  writer.put(structure);
  return writer.finish(T::kFormat);
}

// Fails with GANTRY_ERROR_INVALID_IMAGE.
template <class T>
Result<T> decode(Bytes record) {
  GANTRY_ASSIGN(RecordReader reader, RecordReader::open(T::kFormat, record));
  T structure{};
  reader.get(structure);
  GANTRY_TRY(reader.finish());
  return structure;
}

// The length of the record that the bytes start with.
template <class T>
Result<size_t> measure(Bytes bytes) {
  GANTRY_ASSIGN(RecordReader reader, RecordReader::open_prefix(T::kFormat, bytes));
  T structure{};
  reader.get(structure);
  return bytes.size() - reader.bytes_left();
}

}  // namespace gantry::compiler
