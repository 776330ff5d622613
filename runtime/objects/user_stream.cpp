#include "runtime/objects/user_stream.h"

namespace gantry {
namespace {

// Several of the largest arguments, or hundreds of usual ones.
constexpr size_t kMostStagedBytes = 8 * kMiB;

size_t staged_bytes_of(const UserLaunch& launch) {
  return launch.staged != nullptr ? launch.staged->bytes() : 0;
}

}  // namespace

Status UserLaunch::submit(const Launch& launch, Queue& queue, uint32_t work_flags,
                          WorkTimer& timer) const {
  GANTRY_TRY(staged != nullptr ? staged->upload(queue) : Status());
  return launch_kernel(launch, queue, work_flags, activity.get(), timer);
}

UserStream::UserStream(Device& device, std::unique_ptr<Queue> queue)
    : ExternalStream(device, std::move(queue)),
      timer_(device.handle(), *queue_, device.next_stream_number()) {}

Status UserStream::synchronize() {
  GANTRY_ASSIGN(const gantry_ticket end, mark());
  GANTRY_TRY(reach(end));
  retire_up_to(end);
  return {};
}

Status UserStream::make_room(size_t bytes) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (unfinished_.empty()) {
      return {};
    }
    const gantry_ticket oldest = unfinished_.front().ticket;
    const bool has_room = staged_bytes_ + bytes <= kMostStagedBytes;
    lock.unlock();

    GANTRY_ASSIGN(const bool is_over, queue_->wait(oldest, Duration::zero()));
    if (!is_over && has_room) {
      return {};
    }
    GANTRY_TRY(is_over ? Status() : reach(oldest));
    retire_up_to(oldest);
  }
}

Result<gantry_ticket> UserStream::launch(const Launch& launch, UserLaunch owned) {
  const bool is_observed = owned.activity != nullptr;
  const uint32_t work_flags = owned.staged != nullptr ? GANTRY_WORK_HOST_WAITS : 0;
  Result<gantry_ticket> ticket = submit([&](Queue& queue) {
    Status submitted = owned.submit(launch, queue, work_flags, timer_);
    if (is_observed) {
      owned.activity->leave_thread();
    }
    // The upload may be on the queue though the launch failed.
    if (is_observed || owned.staged != nullptr) {
      staged_bytes_ += staged_bytes_of(owned);
      unfinished_.push_back({queue.end().ticket, std::move(owned)});
    }
    return submitted;
  });
  // Where there are no timestamps, a kernel's end is the moment that the host sees it. A fault is
  // left for the next call to report, as it is with no profiler.
  if (is_observed) {
    std::ignore = make_room(0);
  }
  return ticket;
}

void UserStream::retire_up_to(gantry_ticket reached) {
  // These go after the lock does. A vendor's free may wait for the device, and a tool may call us.
  std::vector<UserLaunch> finished;
  {
    std::scoped_lock lock(mutex_);
    for (; !unfinished_.empty() && unfinished_.front().ticket <= reached; unfinished_.pop_front()) {
      const UserLaunch& launch = finished.emplace_back(std::move(unfinished_.front().launch));
      staged_bytes_ -= staged_bytes_of(launch);
      if (launch.activity != nullptr) {
        launch.activity->read_times();
      }
    }
  }
  for (const UserLaunch& launch : finished) {
    if (launch.activity != nullptr) {
      launch.activity->end();
    }
  }
}

}  // namespace gantry
