// A plugin's queue, how far it has got, and the host's work that follows the device's.
//
// Only the thread that has borrowed the queue's stream submits. Any thread may wait, and whichever
// gets past a ticket does that ticket's host copies, once and in order. A failed wait loses the
// device, since nobody can tell any more when its work ends. What the kernels up to a ticket have
// printed is written before a wait for it succeeds or fails.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/spin.h"

namespace gantry {

class Queue;

// A point in a queue's work. The queue of a `Stream` lasts as long as its device, so its fences may
// be kept. Only the owner of any other queue may keep one.
struct Fence {
  Queue* queue = nullptr;
  gantry_ticket ticket = 0;

  // Takes no lock and asks no plugin, so it may lag. Kernels' output may still be on its way.
  bool known_passed() const;
  Status wait() const;
  bool operator==(const Fence&) const = default;
};

// Rows that lie next to each other at `from`, and `to_pitch` apart at `to`.
struct HostCopy {
  void* to;
  const void* from;
  size_t row_bytes;
  size_t rows = 1;
  size_t to_pitch = 0;
};

// The timestamps that are to mark a kernel's own beginning and end.
struct LaunchTimestamps {
  uint32_t begin;
  uint32_t end;
  bool were_set = false;
};

class Queue {
 public:
  static constexpr Duration kForever = Duration::max();

  static Result<std::unique_ptr<Queue>> create(DeviceHandle& device, uint32_t queue_flags);
  // On the application's native queue, which it does not own.
  static Result<std::unique_ptr<Queue>> adopt(DeviceHandle& device, void* native);
  ~Queue();

  gantry_queue* get() const { return queue_; }
  DeviceHandle& device() const { return device_; }

  // Calls a slot that takes (queue, arguments..., work flags, ticket).
  template <class Slot, class... Args>
  Status submit(Slot slot, uint32_t work_flags, Args... arguments) {
    std::scoped_lock lock(mutex_);
    GANTRY_TRY(submit_locked(slot, work_flags, arguments...));
    end_ = latest_;
    return {};
  }
  // Calls a slot that takes (queue, arguments...) and submits nothing.
  template <class Slot, class... Args>
  Status ask(Slot slot, Args... arguments) {
    std::scoped_lock lock(mutex_);
    return device_.check(slot(queue_, arguments...));
  }
  // These three call the slots `copy`, `queue_mark` and `queue_await`.
  Status copy(const gantry_copy& copy, uint32_t work_flags) {
    return submit(device_.table().copy, work_flags, &copy);
  }
  Status mark() { return submit(device_.table().queue_mark, GANTRY_WORK_HOST_WAITS); }
  Status await(gantry_event* event, uint32_t work_flags) {
    return submit(device_.table().queue_await, work_flags, event);
  }
  // A copy for each row where the plugin cannot do them together.
  Status copy_rows(const gantry_copy_rect& rect, uint32_t work_flags);
  // These two give GANTRY_ERROR_UNSUPPORTED where the plugin cannot.
  Status fill(void* address, uint8_t value, size_t bytes, uint32_t work_flags) {
    return submit_if_able(device_.table().fill, work_flags, address, value, bytes);
  }
  Status prefetch(const void* address, size_t bytes, bool to_host) {
    return submit_if_able(device_.table().prefetch, 0, address, bytes, to_host);
  }
  // `kernel_name` lasts for good. `timestamps` is null unless the plugin has `launch_timed`.
  Status launch(const gantry_launch& launch, const char* kernel_name, uint32_t work_flags,
                LaunchTimestamps* timestamps = nullptr);
  // As RunningKernels has it.
  void follow_trail(const RunningKernels::Trail* trail) { running_->follow(trail); }
  // Does `copy` once all that has been submitted is complete.
  void then(const HostCopy& copy);
  // The end of what has been submitted.
  Fence end() { return {this, end_}; }

  gantry_ticket completed() const { return completed_.load(std::memory_order_acquire); }
  // Spins, then sleeps. False means that the time ran out; with none, it polls once.
  Result<bool> wait(gantry_ticket ticket, Duration timeout);
  Status drain() { return end().wait(); }

 private:
  struct Action {
    gantry_ticket ticket;
    HostCopy copy;
  };

  Queue(DeviceHandle& device, gantry_queue* queue)
      : device_(device), queue_(queue), running_(device.running_kernels().lend()) {}

  template <class Slot, class... Args>
  Status submit_if_able(Slot slot, uint32_t work_flags, Args... arguments) {
    return slot != nullptr ? submit(slot, work_flags, arguments...)
                           : Status(GANTRY_ERROR_UNSUPPORTED, "the plugin has no such slot");
  }

  template <class Slot, class... Args>
  Status submit_locked(Slot slot, uint32_t work_flags, Args... arguments) {
    gantry_ticket ticket = 0;
    GANTRY_TRY(
        device_.check_or_retry([&] { return slot(queue_, arguments..., work_flags, &ticket); }));
    latest_ = ticket;
    if ((work_flags & GANTRY_WORK_HOST_WAITS) != 0) {
      awaitable_.push_back(ticket);
    }
    return {};
  }

  Status launch_timed(const gantry_launch& launch, uint32_t work_flags,
                      LaunchTimestamps& timestamps);
  Status advance(gantry_ticket wanted, Duration sleep);
  Status observe(gantry_ticket wanted, Duration sleep);

  DeviceHandle& device_;
  gantry_queue* const queue_;
  gantry_ticket end_ = 0;  // the borrower's last ticket

  std::mutex mutex_;  // guards the plugin's queue and what follows
  const RunningKernels::Lease running_;
  gantry_ticket latest_ = 0;
  gantry_ticket reached_ = 0;             // by the device
  std::vector<gantry_ticket> awaitable_;  // above `reached_`, with GANTRY_WORK_HOST_WAITS
  std::vector<Action> actions_;
  size_t actions_done_ = 0;
  std::atomic<gantry_ticket> completed_ = 0;  // by the device, and the host copies too
};

inline bool Fence::known_passed() const {
  return queue == nullptr || queue->completed() >= ticket;
}

inline Status Fence::wait() const {
  return queue == nullptr ? Status() : queue->wait(ticket, Queue::kForever).take_status();
}

}  // namespace gantry
