// What one construct moves between the host and a device, in one direction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gantry {

struct Transfer {
  // Moving this many unwanted bytes costs less than another copy.
  static constexpr size_t kLargestBridgedGap = size_t{16} << 10;

  struct Item {
    uintptr_t host;
    uintptr_t device;
    size_t bytes;
    // Items with the same non-null tag lie in one device allocation, and may share a copy.
    const void* allocation = nullptr;
    // Nothing that lies between the items with this tag has a value yet, so an upload may write
    // there.
    bool allocation_is_new = false;
  };

  // A pointer on the device that differs from its twin on the host. An upload gives it `value`,
  // whether or not an item covers it, and a download leaves the host's twin alone. So neither side
  // ever holds the other's address, even briefly.
  struct Pointer {
    uintptr_t device;
    uintptr_t value;
    const void* allocation = nullptr;
    bool allocation_is_new = false;
  };

  // Rows that lie a fixed distance apart on each side.
  struct Rect {
    uintptr_t to;
    uintptr_t from;
    size_t row_bytes;
    size_t rows;
    size_t to_pitch;
    size_t from_pitch;
  };

  std::vector<Item> items;
  std::vector<Pointer> pointers;
  std::vector<Rect> rects;  // these hold no such pointer

  bool empty() const { return items.empty() && pointers.empty() && rects.empty(); }
  void clear() {
    items.clear();
    pointers.clear();
    rects.clear();
  }
};

}  // namespace gantry
