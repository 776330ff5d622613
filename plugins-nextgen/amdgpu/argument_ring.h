// Where in a queue's buffer the arguments of each launch go. It owns no memory.
//
// A position counts bytes since the ring was made and never wraps. The queue remembers `position()`
// along with a ticket, and releases up to it when the ticket completes. One thread at a time.
#pragma once

#include <algorithm>

#include "support/bytes.h"

namespace gantry::amdgpu {

class ArgumentRing {
 public:
  static constexpr size_t kBytes = 256 * kKiB;
  static constexpr size_t kMostBytes = kBytes / 4;
  static constexpr size_t kMostAlignment = 4 * kKiB;

  // The offset of a new block, or nothing until more has been released. There is always room in a
  // ring that has been released in full.
  std::optional<size_t> allocate(size_t bytes, size_t alignment) {
    uint64_t start = align_up(position_, std::max(alignment, kLineBytes));
    if (start % kBytes + bytes > kBytes) {
      start = align_up(start, kBytes);
    }
    if (start + bytes - released_ > kBytes) {
      return std::nullopt;
    }
    position_ = start + bytes;
    return start % kBytes;
  }

  uint64_t position() const { return position_; }
  void release_through(uint64_t position) { released_ = position; }

 private:
  // No block shares a cache line with one that a running kernel may have fetched.
  static constexpr size_t kLineBytes = 128;

  uint64_t position_ = 0;
  uint64_t released_ = 0;
};

}  // namespace gantry::amdgpu
