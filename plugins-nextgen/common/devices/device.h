// The generic device: a plugin's device with its allocators and its pool of streams.
//
// It is opened on first use. Any thread may call anything here, but only `handle`, `open`,
// `is_usable` and `adopt` before `open` has succeeded.
#pragma once

#include <array>

#include "plugins-nextgen/common/devices/runtime_memory.h"
#include "plugins-nextgen/common/devices/stream.h"
#include "support/lease_pool.h"

namespace gantry {

using StreamLease = LeasePool<Stream>::Lease;

class Device {
 public:
  Device(const gantry_plugin_table& table, uint32_t index, const gantry_device_info& info,
         int number);

  DeviceHandle& handle() { return handle_; }
  const DeviceHandle& handle() const { return handle_; }

  // Quick once it has succeeded. It fails for good once the device is lost.
  Status open() {
    return is_open_.load(std::memory_order_acquire) ? handle_.health() : open_slowly();
  }
  bool is_usable() const { return is_open_.load(std::memory_order_acquire) && !handle_.is_lost(); }
  // Has it use the application's native context, unless it has been opened.
  Status adopt(void* context);

  Allocator& memory(gantry_memory_kind kind) { return allocators_[kind]; }
  PinnedRanges& pinned_ranges() { return pinned_ranges_; }
  RuntimeMemory& runtime_memory() { return runtime_memory_; }

  // The borrower drains the stream before it lets the lease go.
  Result<StreamLease> borrow_stream();
  // For a trace to tell the device's streams apart by.
  uint32_t next_stream_number() { return streams_made_++; }

  // Runs `submit(stream)` on a borrowed stream, and waits for what it submitted even if it fails.
  // Unless `span` is null, it is told when the work ran.
  template <class Submit>
  Status run(Submit submit, WorkSpan* span = nullptr) {
    GANTRY_ASSIGN(StreamLease stream, borrow_stream());
    Status submitted =
        span != nullptr ? stream->timer.time([&] { return submit(*stream); }) : submit(*stream);
    GANTRY_TRY(stream->queue->drain());
    if (span != nullptr) {
      *span = stream->timer.take(1).front();
    }
    return submitted;
  }
  // One copy between the host and the device, complete on return.
  Status upload(void* device, const void* host, size_t bytes);
  Status download(void* host, const void* device, size_t bytes);

  // Asks for a stack of that size for each thread, unless LIBOMPTARGET_STACK_SIZE has chosen one.
  // Gives how much of it there is from now on, or zero if the device does not say.
  uint32_t grow_stack(uint32_t bytes);

  // Whether this device's queues can copy from the memory of `source`, another open device.
  bool can_copy_from(Device& source);

 private:
  Status open_slowly();
  Status apply_limits();
  Result<StreamLease> add_stream();

  DeviceHandle handle_;
  std::array<Allocator, 4> allocators_;  // by gantry_memory_kind
  StagingPool staging_;
  PinnedRanges pinned_ranges_;
  LeasePool<Stream> streams_;
  std::atomic<uint32_t> streams_made_ = 0;
  RuntimeMemory runtime_memory_{*this};

  std::atomic<bool> is_open_ = false;
  std::mutex opening_;
  std::mutex mutex_;  // held while an opened device is set up, and guards the next two
  uint32_t stack_bytes_ = 0;
  std::map<const Device*, bool> peers_;
};

}  // namespace gantry
