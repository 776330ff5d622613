#include "runtime/objects/user_stream.h"

#include "runtime/objects/device_streams.h"
#include "runtime/process/waiting.h"

namespace gantry {
namespace {

// Several of the largest arguments, or hundreds of usual ones.
constexpr size_t kMostStagedBytes = 8 * kMiB;

size_t staged_bytes_of(const WorkInFlight& work) {
  return work.staged != nullptr ? work.staged->bytes() : 0;
}

}  // namespace

Result<std::shared_ptr<UserStream>> UserStream::create(Device& device, Kind kind,
                                                       std::optional<void*> native) {
  DeviceHandle& handle = device.handle();
  Result<std::unique_ptr<Queue>> queue =
      native ? Queue::adopt(handle, *native) : Queue::create(handle, GANTRY_QUEUE_EXCLUSIVE);
  // A device has few hardware queues, and a program may make hundreds of streams.
  const bool shares_hardware = !native && queue.status().is(GANTRY_ERROR_OUT_OF_MEMORY);
  GANTRY_ASSIGN(auto made, shares_hardware ? Queue::create(handle, 0) : std::move(queue));
  auto stream = std::make_shared<UserStream>(device, kind, std::move(made), shares_hardware);
  stream->has_native_work_ = native.has_value();
  DeviceStreams::of(device).add(stream);
  return stream;
}

UserStream::UserStream(Device& device, Kind kind, std::unique_ptr<Queue> queue,
                       bool shares_hardware)
    : kind_(kind),
      shares_hardware_(shares_hardware),
      direct_(device, std::move(queue)),
      timer_(device.handle(), direct_.queue(), device.next_stream_number()),
      backlog_(device.handle()) {}

// The queue would wait only after the arguments had been released.
UserStream::~UserStream() {
  if (!device().handle().is_lost()) {
    std::ignore = reach(end());
    DeviceStreams::of(device()).forget_destroyed();
  }
}

Result<void*> UserStream::native_handle() {
  if (shares_hardware_) {
    return Status(GANTRY_ERROR_OUT_OF_MEMORY, "there was no hardware queue left for the stream");
  }
  GANTRY_ASSIGN(void* native, direct_.native_handle());
  has_native_work_ = true;
  if (!backlog_.is_empty()) {
    GANTRY_TRY(reach(end()));
  }
  return native;
}

// ---- Order --------------------------------------------------------------------------------------

Status UserStream::follow_other_streams() {
  DeviceStreams& streams = DeviceStreams::of(device());
  if (kind_ == Kind::kIndependent || !streams.has_ordered()) [[likely]] {
    return {};
  }
  GANTRY_TRY(device().handle().health());
  const bool is_default = kind_ == Kind::kDefault;
  const DeviceStreams::Streams others = streams.list(is_default ? Kind::kOrdered : Kind::kDefault);
  std::scoped_lock lock(following_);
  for (const std::shared_ptr<UserStream>& other : others) {
    GANTRY_TRY(follow(*other, is_default ? other->followed_by_default_ : followed_of_default_));
  }
  return {};
}

Status UserStream::follow(UserStream& other, uint64_t& followed) {
  const uint64_t count = other.work_count_;
  if ((count != followed || other.has_native_work_) && !other.is_known_idle()) {
    GANTRY_ASSIGN(const std::shared_ptr<Event> event, other.record_unordered(false));
    GANTRY_TRY(await_unordered(event));
  }
  followed = count;
  return {};
}

bool UserStream::is_known_idle() const {
  return !has_native_work_ && backlog_.is_empty() && direct_.queue().completed() >= direct_.end();
}

Result<std::shared_ptr<Event>> UserStream::record(bool is_timed) {
  GANTRY_TRY(follow_other_streams());
  GANTRY_ASSIGN(std::shared_ptr<Event> event, record_unordered(is_timed));
  ++work_count_;
  return event;
}

Result<std::shared_ptr<Event>> UserStream::record_unordered(bool is_timed) {
  DeviceHandle& handle = device().handle();
  const bool host_times = is_timed && !handle.times_events();
  std::shared_ptr<Event> event;
  auto for_later = [&] {
    auto promised = std::make_shared<PromisedEvent>(handle);
    event = promised;
    return [this, promised, is_timed, host_times]() -> Status {
      GANTRY_ASSIGN(std::shared_ptr<Event> recorded, direct_.record(is_timed && !host_times));
      // The host's clock is read as the promise is kept.
      GANTRY_TRY(host_times ? drain() : Status());
      promised->keep(std::move(recorded));
      return {};
    };
  };
  auto at_once = [&]() -> Status {
    if (host_times) {
      return for_later()();
    }
    GANTRY_ASSIGN(event, direct_.record(is_timed));
    return {};
  };
  GANTRY_TRY(add_unordered(host_times, at_once, for_later));
  return event;
}

Status UserStream::await(const std::shared_ptr<Event>& event) {
  GANTRY_TRY(follow_other_streams());
  GANTRY_TRY(await_unordered(event));
  ++work_count_;
  return {};
}

Status UserStream::await_unordered(const std::shared_ptr<Event>& event) {
  has_awaited_ = true;
  const bool may_queue = &event->device() == &device().handle() && !shares_hardware_;
  auto step = [this, event, may_queue]() -> Status {
    if (may_queue && event->reaches_queues()) {
      return direct_.await(event);
    }
    auto is_over = [&](Duration timeout) { return event->wait(timeout); };
    return Backlog::is_in_step() ? is_over(Queue::kForever).take_status()
                                 : wait_on(event->device(), is_over);
  };
  return add_unordered(!may_queue || !event->reaches_queues(), step, [&] { return step; });
}

Status UserStream::call(gantry_host_function* function, void* data) {
  auto step = [this, function, data] {
    // A failure loses the device, which every later call reports.
    const Status earlier = drain();
    function(data, earlier.ok() ? GANTRY_SUCCESS : earlier.code());
    return Status();
  };
  GANTRY_TRY(follow_other_streams());
  GANTRY_TRY(add_unordered(true, step, [&] { return step; }));
  ++work_count_;
  return {};
}

// ---- Waiting ------------------------------------------------------------------------------------

Status UserStream::check_may_wait() {
  if (Backlog::is_in_step()) {
    return {GANTRY_ERROR_UNSUPPORTED, "a stream's host function may not wait for a device"};
  }
  return {};
}

UserStream::Point UserStream::end() const {
  const uint64_t step = backlog_.added();
  return {backlog_.has_done(step) ? 0 : step, direct_.end()};
}

Result<bool> UserStream::wait(Point& point, Duration timeout) {
  constexpr Duration kLongestSleep = std::chrono::milliseconds(10);
  const Clock::time_point start = point.step != 0 ? Clock::now() : Clock::time_point();
  while (point.step != 0) {
    GANTRY_TRY(device().handle().health());
    if (backlog_.wait(point.step, std::min(timeout, kLongestSleep))) {
      point = {0, direct_.end()};
    } else if (call_wait_hook(); Clock::now() - start >= timeout) {
      return false;
    }
  }
  return direct_.queue().wait(point.ticket, timeout);
}

Status UserStream::reach(Point point) {
  GANTRY_TRY(check_may_wait());
  if (!has_awaited_) {
    return wait(point, Queue::kForever).take_status();
  }
  return wait_on(device().handle(), [&](Duration timeout) { return wait(point, timeout); });
}

Status UserStream::drain() {
  GANTRY_TRY(has_native_work_ ? direct_.mark() : device().handle().health());
  return reach_in_step(direct_.end());
}

// A step runs on the backlog's thread, or on one of the program's.
Status UserStream::reach_in_step(gantry_ticket ticket) {
  return Backlog::is_in_step() ? Fence{&direct_.queue(), ticket}.wait() : reach({0, ticket});
}

Result<UserStream::Point> UserStream::cover_all_work() {
  GANTRY_TRY(device().handle().health());
  GANTRY_TRY(follow_other_streams());
  GANTRY_TRY(has_native_work_ ? direct_.mark() : Status());
  return end();
}

Status UserStream::synchronize() {
  GANTRY_ASSIGN(const Point point, cover_all_work());
  GANTRY_TRY(reach(point));
  retire_up_to(direct_.queue().completed());
  return device().handle().health();
}

// Only a new mark covers native work, and one that has just been made is never complete. So a
// caller that polls is told of the mark from the query that began the polling.
Result<bool> UserStream::query() {
  std::scoped_lock lock(querying_);
  Point point = end();
  if (queried_mark_ == 0 || queried_mark_ != point.ticket) {
    GANTRY_ASSIGN(point, cover_all_work());
  }
  GANTRY_ASSIGN(const bool is_over, wait(point, Duration::zero()));
  queried_mark_ = has_native_work_ && !is_over ? point.ticket : 0;
  GANTRY_TRY(device().handle().health());
  return is_over;
}

// ---- What work in flight needs ------------------------------------------------------------------

void UserStream::keep_until(gantry_ticket ticket, WorkInFlight work) {
  if (work.activity != nullptr) {
    work.activity->leave_thread();
  }
  std::scoped_lock lock(keeping_);
  staged_bytes_ += staged_bytes_of(work);
  unfinished_.push_back({ticket, std::move(work)});
}

Status UserStream::make_room(size_t bytes) {
  while (true) {
    std::unique_lock lock(keeping_);
    if (unfinished_.empty()) {
      return {};
    }
    const gantry_ticket oldest = unfinished_.front().ticket;
    const bool has_room = staged_bytes_ + bytes <= kMostStagedBytes;
    lock.unlock();

    GANTRY_ASSIGN(const bool is_over, direct_.queue().wait(oldest, Duration::zero()));
    if (!is_over && has_room) {
      return {};
    }
    if (!is_over) {
      GANTRY_TRY(reach_in_step(oldest));
    }
    retire_up_to(oldest);
  }
}

void UserStream::retire_up_to(gantry_ticket reached) {
  if (std::scoped_lock lock(keeping_); unfinished_.empty()) {
    return;
  }
  // These go after the locks do. A vendor's free may wait for the device, and a tool may call us.
  std::vector<WorkInFlight> finished;
  // The timer is read as the queue's borrower.
  std::ignore = direct_.submit([&](Queue& /*queue*/) {
    std::scoped_lock lock(keeping_);
    for (; !unfinished_.empty() && unfinished_.front().ticket <= reached; unfinished_.pop_front()) {
      const WorkInFlight& work = finished.emplace_back(std::move(unfinished_.front().work));
      staged_bytes_ -= staged_bytes_of(work);
      if (work.activity != nullptr) {
        work.activity->read_times();
      }
    }
    return Status();
  });
  for (const WorkInFlight& work : finished) {
    if (work.activity != nullptr) {
      work.activity->end();
    }
  }
}

}  // namespace gantry
