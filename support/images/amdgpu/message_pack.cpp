#include "support/images/amdgpu/message_pack.h"

namespace gantry::amdgpu {

uint32_t MessagePackReader::read_uint32() {
  uint64_t value = expect(Type::kUnsigned);
  failed_ |= value > UINT32_MAX;
  return failed_ ? 0 : value;
}

void MessagePackReader::skip() {
  for (uint64_t remaining = 1; remaining > 0 && !failed_; --remaining) {
    auto [type, number] = read_head();
    if (type == Type::kMap) {
      remaining += 2 * number;
    } else if (type == Type::kArray) {
      remaining += number;
    } else if (type == Type::kString || type == Type::kOther) {
      take(number);
    }
  }
}

MessagePackReader::Head MessagePackReader::read_head() {
  const uint64_t tag = read_big_endian(1);
  auto within = [tag](uint64_t first, uint64_t last) { return first <= tag && tag <= last; };
  // In a family of tags, each has a field twice as wide as the one before.
  auto width = [tag](uint64_t first) { return size_t{1} << (tag - first); };

  if (within(0x00, 0x7f)) {
    return {Type::kUnsigned, tag};
  }
  if (within(0x80, 0x8f)) {
    return {Type::kMap, tag - 0x80};
  }
  if (within(0x90, 0x9f)) {
    return {Type::kArray, tag - 0x90};
  }
  if (within(0xa0, 0xbf)) {
    return {Type::kString, tag - 0xa0};
  }
  if (within(0xc2, 0xc3)) {
    return {Type::kBool, tag - 0xc2};
  }
  if (within(0xc4, 0xc6)) {  // binary
    return {Type::kOther, read_big_endian(width(0xc4))};
  }
  if (within(0xc7, 0xc9)) {  // an extension, which has a type byte
    return {Type::kOther, read_big_endian(width(0xc7)) + 1};
  }
  if (within(0xca, 0xcb)) {  // floating point
    return {Type::kOther, 4 * width(0xca)};
  }
  if (within(0xcc, 0xcf)) {
    return {Type::kUnsigned, read_big_endian(width(0xcc))};
  }
  if (within(0xd0, 0xd3)) {  // signed
    return {Type::kOther, width(0xd0)};
  }
  if (within(0xd4, 0xd8)) {  // an extension of fixed size
    return {Type::kOther, width(0xd4) + 1};
  }
  if (within(0xd9, 0xdb)) {
    return {Type::kString, read_big_endian(width(0xd9))};
  }
  if (within(0xdc, 0xdd)) {
    return {Type::kArray, read_big_endian(2 * width(0xdc))};
  }
  if (within(0xde, 0xdf)) {
    return {Type::kMap, read_big_endian(2 * width(0xde))};
  }
  // That leaves nil, small negative numbers, and one tag that is never used.
  failed_ |= tag == 0xc1;
  return {Type::kOther, 0};
}

uint64_t MessagePackReader::expect(Type type) {
  Head head = read_head();
  failed_ |= head.type != type;
  return failed_ ? 0 : head.number;
}

uint64_t MessagePackReader::read_big_endian(size_t bytes) {
  uint64_t value = 0;
  for (std::byte byte : take(bytes)) {
    value = value << 8 | std::to_integer<uint64_t>(byte);
  }
  return value;
}

Bytes MessagePackReader::take(uint64_t bytes) {
  failed_ |= bytes > rest_.size();
  if (failed_) {
    return {};
  }
  Bytes taken = rest_.first(bytes);
  rest_ = rest_.subspan(bytes);
  return taken;
}

}  // namespace gantry::amdgpu
