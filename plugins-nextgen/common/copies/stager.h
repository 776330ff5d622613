// Moves pageable host memory through pinned buffers, for one stream.
//
// An upload has read the host's bytes when it returns. A download writes them when some thread
// waits past it. Only the stream's borrower calls it.
#pragma once

#include <span>

#include "plugins-nextgen/common/copies/staging_pool.h"
#include "plugins-nextgen/common/copies/transfer.h"

namespace gantry {

class Stager {
 public:
  // The most that `read_ahead` takes.
  static constexpr size_t kReadAheadLimit = 128 * kKiB;

  Stager(DeviceHandle& device, Queue& queue, Allocator& pinned, StagingPool& pool)
      : device_(device), queue_(queue), pinned_(pinned), pool_(pool) {}
  Stager(const Stager&) = delete;
  ~Stager() { pinned_.release(own_buffer_); }

  // The stream is idle, and about to serve another construct.
  void reset() {
    own_used_ = 0;
    mirror_ = {};
  }

  // Whether that many more copies, of that many bytes in all, need no buffer of the pool's, for
  // which they might have to wait.
  bool has_room_for(size_t copies, size_t bytes) const;

  // Moves all of the device's range from the first piece to `device_end`, gaps included. The pieces
  // are sorted by device address.
  Status move(gantry_direction direction, std::span<const Transfer::Item> pieces,
              uintptr_t device_end, uint32_t work_flags);
  // GANTRY_ERROR_UNSUPPORTED if the plugin cannot, in which case some rows may have been moved.
  Status move_rect(gantry_direction direction, const Transfer::Rect& rect);

  // These two set up the mirror: device memory whose bytes the host can reach without a copy.

  // The range is pinned host memory, which a kernel uses as if it were the device's.
  void mirror_in_place(uintptr_t pinned, size_t bytes) {
    mirror_ = {pinned, bytes, static_cast<std::byte*>(as_pointer(pinned))};
  }
  // Queues a copy of what a download will ask for, so that one wait serves it and the kernel.
  Status read_ahead(uintptr_t device, size_t bytes);
  // What was read ahead may be stale, since other work has used that memory too.
  void forget_mirror() { mirror_ = {}; }
  bool mirrors(const Transfer::Item& piece) const {
    return piece.device >= mirror_.device &&
           piece.device + piece.bytes <= mirror_.device + mirror_.bytes;
  }
  void move_through_mirror(gantry_direction direction, const Transfer::Item& piece);

 private:
  struct Space {
    std::byte* data;
    StagingPool::Loan loan;  // empty for the stream's own buffer
    uint32_t work_flags;     // that the copy must have, for the space to be reused
  };

  struct Mirror {
    uintptr_t device = 0;
    size_t bytes = 0;
    std::byte* data = nullptr;
  };

  Result<Space> reserve(size_t bytes);
  Status submit(gantry_direction direction, std::byte* staged, uintptr_t device, size_t bytes,
                uint32_t work_flags);

  DeviceHandle& device_;
  Queue& queue_;
  Allocator& pinned_;
  StagingPool& pool_;
  Allocator::Block own_buffer_;  // for small copies, which then take no lock
  size_t own_used_ = 0;
  Mirror mirror_;
};

}  // namespace gantry
