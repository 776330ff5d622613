// A half-open range of host addresses.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

namespace gantry {

// No memory lies below it, so such an address is a null pointer and an offset.
constexpr uintptr_t kFirstPageEnd = 4096;

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  static AddressRange of(uintptr_t begin, size_t bytes) { return {begin, begin + bytes}; }

  size_t bytes() const { return end - begin; }
  bool contains(uintptr_t address) const { return address >= begin && address < end; }
  bool contains(AddressRange other) const { return other.begin >= begin && other.end <= end; }
  bool overlaps(AddressRange other) const { return other.begin < end && begin < other.end; }
  // The two overlap.
  AddressRange intersection(AddressRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool operator==(const AddressRange&) const = default;
};

// "80 bytes at 0x1000 to 0x1050".
inline std::string describe_range(AddressRange range) {
  return fmt::format("{} bytes at {:#x} to {:#x}", range.bytes(), range.begin, range.end);
}

}  // namespace gantry
