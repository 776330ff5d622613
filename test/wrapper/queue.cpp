#include "test/wrapper/queue.h"

#include <algorithm>
#include <thread>

#include "test/wrapper/options.h"

namespace gantry::wrapper {

Status drain(gantry_queue* inner_queue) {
  gantry_ticket ticket = 0;
  GANTRY_TRY(inner().queue_mark(inner_queue, GANTRY_WORK_HOST_WAITS, &ticket));
  gantry_ticket completed = 0;
  while (completed < ticket) {
    GANTRY_TRY(inner().queue_poll(inner_queue, &completed));
    std::this_thread::yield();
  }
  return {};
}

Queue::Call::Call(Queue& queue, std::string_view slot) : queue_(queue) {
  require(!queue.in_call_.exchange(true), "{} overlaps another call on the same queue", slot);
}

// The application's own work on the native queue would overtake whatever was held back.
Queue::Queue(Device& device, gantry_queue* inner_queue, bool is_exclusive)
    : device_(device),
      inner_(inner_queue),
      is_exclusive_(is_exclusive),
      delays_(Options::get().delay && !is_exclusive) {}

Status Queue::submit(Submit work, uint32_t work_flags, gantry_ticket* ticket) {
  require((work_flags & ~GANTRY_WORK_HOST_WAITS) == 0, "work has the unknown flags {:#x}",
          work_flags);
  held_.push_back({last_ticket_ + 1, work_flags, std::move(work)});
  if (Status started = delays_ ? Status() : start_through(last_ticket_ + 1); !started.ok()) {
    held_.clear();
    return started;
  }
  has_new_work_ = true;
  *ticket = ++last_ticket_;
  return {};
}

Status Queue::start_through(gantry_ticket ticket) {
  while (!held_.empty() && held_.front().ticket <= ticket) {
    Work& work = held_.front();
    GANTRY_TRY(work.submit(inner_, work.flags, &work.inner_ticket));
    started_.push_back(std::move(work));
    held_.pop_front();
  }
  return {};
}

const Queue::Work* Queue::find_started(gantry_ticket ticket) const {
  auto found = std::ranges::lower_bound(started_, ticket, {}, &Work::ticket);
  return found != started_.end() && found->ticket == ticket ? &*found : nullptr;
}

// A ticket that has been reported is forgotten, and may be used in any way.
uint32_t Queue::flags_of(gantry_ticket ticket) {
  require(ticket > 0 && ticket <= last_ticket_, "ticket {} was never given out", ticket);
  auto held = std::ranges::lower_bound(held_, ticket, {}, &Work::ticket);
  if (held != held_.end() && held->ticket == ticket) {
    return held->flags;
  }
  const Work* started = find_started(ticket);
  return started != nullptr ? started->flags : UINT32_MAX;
}

gantry_ticket Queue::next_awaited_ticket() {
  auto found = std::ranges::find_if(
      held_, [](const Work& work) { return (work.flags & GANTRY_WORK_HOST_WAITS) != 0; });
  return found != held_.end() ? found->ticket : 0;
}

// The first look at new work finds nothing done, but never two looks in a row.
bool Queue::stalls() {
  stalled_ = delays_ && std::exchange(has_new_work_, false) && !stalled_;
  return stalled_;
}

Status Queue::poll(gantry_ticket* completed) {
  GANTRY_TRY(device_.loss());
  if (stalls()) {
    *completed = reported_;
    return {};
  }
  gantry_ticket inner_completed = 0;
  Status outcome = start_through(next_awaited_ticket());
  if (outcome.ok()) {
    outcome = Status(inner().queue_poll(inner_, &inner_completed));
  }
  return report(std::move(outcome), inner_completed, completed);
}

Status Queue::wait(gantry_ticket ticket, uint64_t timeout_nanoseconds, gantry_ticket* completed) {
  require((flags_of(ticket) & GANTRY_WORK_HOST_WAITS) != 0,
          "queue_wait for ticket {}, which lacks GANTRY_WORK_HOST_WAITS", ticket);
  GANTRY_TRY(device_.loss());
  if (ticket <= reported_ || stalls()) {
    *completed = reported_;
    return {};
  }
  gantry_ticket inner_completed = 0;
  Status outcome = start_through(ticket);
  if (outcome.ok()) {
    const Work* work = find_started(ticket);
    require(work != nullptr, "ticket {} was never given out", ticket);
    outcome = Status(
        inner().queue_wait(inner_, work->inner_ticket, timeout_nanoseconds, &inner_completed));
  }
  return report(std::move(outcome), inner_completed, completed);
}

// Held work that the wrapped plugin refuses can only be reported as a loss.
Status Queue::report(Status outcome, gantry_ticket inner_completed, gantry_ticket* completed) {
  if (!outcome.ok()) {
    device_.lose(std::move(outcome));
    return device_.loss();
  }
  for (const Work& work : started_) {
    if (work.inner_ticket > inner_completed) {
      break;
    }
    if (!delays_ || (work.flags & GANTRY_WORK_HOST_WAITS) != 0) {
      reported_ = work.ticket;
    }
  }
  while (!started_.empty() && started_.front().ticket <= reported_) {
    started_.pop_front();
  }
  progress_->reach(reported_);
  *completed = reported_;
  return {};
}

void Queue::lose_device(Status cause) {
  device_.lose(std::move(cause));
  device_.lose(drain(inner_));
}

void Queue::destroy() {
  const bool lost = !device_.loss().ok();
  require(lost || progress_->has_reached(last_ticket_), "queue_destroy under pending work");
  if (lost) {
    device_.lose(drain(inner_));
  }
  held_.clear();
  started_.clear();
  inner().queue_destroy(inner_);
}

}  // namespace gantry::wrapper
