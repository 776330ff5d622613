#include "plugins-nextgen/common/queues/queue.h"

#include <algorithm>

#include "plugins-nextgen/common/memory/copy_threads.h"
#include "plugins-nextgen/common/queues/abandon.h"
#include "plugins-nextgen/common/queues/wait_hook.h"
#include "plugins-nextgen/common/queues/waiting_time.h"

namespace gantry {
namespace {

// A sleeping waiter holds the queue's lock, and notices a fault on another queue only on waking.
constexpr Duration kLongestSleep = std::chrono::milliseconds(10);

void perform(const DeviceHandle& device, const HostCopy& copy) {
  for (size_t row = 0; row < copy.rows; ++row) {
    parallel_memcpy(device.info(), GANTRY_DEVICE_TO_HOST,
                    static_cast<std::byte*>(copy.to) + row * copy.to_pitch,
                    static_cast<const std::byte*>(copy.from) + row * copy.row_bytes,
                    copy.row_bytes);
  }
}

}  // namespace

Result<std::unique_ptr<Queue>> Queue::create(DeviceHandle& device, uint32_t queue_flags) {
  gantry_queue* queue = nullptr;
  GANTRY_TRY(device.check_or_retry(
      [&] { return device.table().queue_create(device.get(), queue_flags, &queue); }));
  return std::unique_ptr<Queue>(new Queue(device, queue));
}

Result<std::unique_ptr<Queue>> Queue::adopt(DeviceHandle& device, void* native) {
  if (device.table().queue_adopt == nullptr) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the device has no native queues");
  }
  gantry_queue* queue = nullptr;
  GANTRY_TRY(device.check(device.table().queue_adopt(device.get(), native, &queue)));
  return std::unique_ptr<Queue>(new Queue(device, queue));
}

Queue::~Queue() {
  running_->retire_up_to(latest_);
  if (device_.is_lost()) {
    abandon(queue_);
  } else {
    device_.table().queue_destroy(queue_);
  }
}

Status Queue::copy_rows(const gantry_copy_rect& rect, uint32_t work_flags) {
  if (rect.rows > 1) {
    if (Status sent = submit_if_able(device_.table().copy_rect, work_flags, &rect);
        !sent.is(GANTRY_ERROR_UNSUPPORTED)) {
      return sent;
    }
  }
  for (size_t index = 0; index < rect.rows; ++index) {
    gantry_copy row = rect.row;
    row.to = as_pointer(as_address(row.to) + index * rect.to_pitch);
    row.from = as_pointer(as_address(row.from) + index * rect.from_pitch);
    GANTRY_TRY(copy(row, index + 1 == rect.rows ? work_flags : 0));
  }
  return {};
}

Status Queue::launch(const gantry_launch& launch, const char* kernel_name, uint32_t work_flags,
                     LaunchTimestamps* timestamps) {
  std::scoped_lock lock(mutex_);
  // It is listed first, because it may fault before the plugin returns.
  gantry_ticket& runs_until = running_->add(kernel_name);
  Status submitted = timestamps != nullptr
                         ? launch_timed(launch, work_flags, *timestamps)
                         : submit_locked(device_.table().launch, work_flags, &launch);
  runs_until = latest_;
  if (submitted.ok()) {
    end_ = latest_;
  } else {
    running_->retire_up_to(reached_);
  }
  return submitted;
}

// A timestamp that fails only makes the times less exact.
Status Queue::launch_timed(const gantry_launch& launch, uint32_t work_flags,
                           LaunchTimestamps& timestamps) {
  const gantry_plugin_table& table = device_.table();
  Status timed = submit_locked(table.launch_timed, work_flags | GANTRY_WORK_HOST_WAITS, &launch,
                               timestamps.begin, timestamps.end);
  timestamps.were_set = timed.ok();
  if (timed.ok() || device_.is_lost()) {
    return timed;
  }
  return submit_locked(table.launch, work_flags, &launch);
}

void Queue::then(const HostCopy& copy) {
  std::scoped_lock lock(mutex_);
  if (completed() >= end_) {
    perform(device_, copy);
  } else {
    actions_.push_back({end_, copy});
  }
}

Result<bool> Queue::wait(gantry_ticket ticket, Duration timeout) {
  const Duration spin(device_.info().spin_nanoseconds);
  Clock::time_point start;
  Duration waited = Duration::zero();
  bool is_serving = false;
  const Waiting waiting(timeout > Duration::zero() && completed() < ticket
                            ? Waiting::For::kOwnWork
                            : Waiting::For::kNothing);
  while (completed() < ticket) {
    GANTRY_TRY(device_.health());
    const bool spinning = waited <= spin || is_serving;
    bool slept = false;
    // Whoever holds the lock may be running a kernel, or waiting for a later ticket than ours.
    if (std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      slept = !spinning && device_.table().queue_wait != nullptr;
      GANTRY_TRY(advance(ticket, slept ? std::min(kLongestSleep, timeout) : Duration::zero()));
    }
    if (completed() >= ticket) {
      break;
    }
    is_serving = device_.poll_services();
    call_wait_hook();
    if (start == Clock::time_point()) {
      start = Clock::now();
    }
    waited = Clock::now() - start;
    if (waited >= timeout) {
      return false;
    }
    if (waited > DeviceHandle::kLongestWaitInCallback && device_.is_in_callback()) {
      device_.mark_lost(DeviceHandle::kWaitInCallback);
    }
    if (spinning) {
      spin_once(waited);
    } else if (!slept && !is_serving) {
      nap(waited);
    }
  }
  device_.flush_services();
  return true;
}

Status Queue::advance(gantry_ticket wanted, Duration sleep) {
  if (reached_ < wanted) {
    if (Status observed = observe(wanted, sleep); !observed.ok()) {
      device_.mark_faulted(observed.message());
      return device_.health();
    }
    running_->retire_up_to(reached_);
  }
  // Later copies are left for later, so that a pipeline's caller can refill the queue first.
  gantry_ticket done = reached_;
  for (; actions_done_ < actions_.size(); ++actions_done_) {
    const Action& action = actions_[actions_done_];
    if (action.ticket > std::min(wanted, reached_)) {
      done = std::min(done, action.ticket - 1);
      break;
    }
    perform(device_, action.copy);
  }
  if (actions_done_ == actions_.size()) {
    actions_.clear();
    actions_done_ = 0;
  }
  completed_.store(done, std::memory_order_release);
  return {};
}

Status Queue::observe(gantry_ticket wanted, Duration sleep) {
  const gantry_plugin_table& table = device_.table();
  if (awaitable_.empty() || awaitable_.back() < wanted) {
    GANTRY_TRY(submit_locked(table.queue_mark, GANTRY_WORK_HOST_WAITS));
  }
  gantry_ticket reported = 0;
  if (sleep == Duration::zero()) {
    GANTRY_TRY(table.queue_poll(queue_, &reported));
  } else {
    gantry_ticket target = *std::ranges::lower_bound(awaitable_, wanted);
    GANTRY_TRY(table.queue_wait(queue_, target, sleep.count(), &reported));
  }
  if (device_.output().has_trapped()) [[unlikely]] {
    return {GANTRY_ERROR_DEVICE_LOST, "a kernel trapped"};
  }
  // Only a flagged ticket promises that the host sees what was written.
  auto beyond = std::ranges::upper_bound(awaitable_, reported);
  if (beyond != awaitable_.begin()) {
    reached_ = *std::prev(beyond);
    awaitable_.erase(awaitable_.begin(), beyond);
  }
  return {};
}

}  // namespace gantry
