#include "simulators/hsa/kfd/events.h"

#include <algorithm>
#include <cerrno>
#include <list>

#include "support/bytes.h"

namespace gantry::sim::hsa::kfd {
namespace {

// A signal event's id is also its slot in ROCr's page of mailboxes. Linux keeps slot 0 to itself.
constexpr uint32_t kFirstSignalId = 1;
constexpr uint32_t kFirstOtherId = 1U << 31;
// ROCr gives an event no mailbox unless the page has an offset, though it maps the page itself.
constexpr uint64_t kMailboxPageOffset = uint64_t{2} << 62;
constexpr uint32_t kForEver = UINT32_MAX;

}  // namespace

// One event of one wait.
struct Events::Waiter {
  Waiter(std::shared_ptr<Event> awaited, kfd_event_data& answer)
      : event(std::move(awaited)), data(answer), first_age(event->age), was_set(event->is_set) {
    // A caller that gives the age at which it last looked misses nothing that happened since.
    if (event->type == KFD_IOC_EVENT_SIGNAL) {
      std::memcpy(&known_age, &data, sizeof(known_age));
    }
    was_set |= known_age != 0 && known_age != event->age;
    event->is_set &= !event->resets_itself;
    ++event->waiters;
  }
  Waiter(const Waiter&) = delete;
  ~Waiter() { --event->waiters; }

  bool is_over() const { return was_set || event->age != first_age; }
  bool has_failed() const { return event->is_destroyed; }

  void answer() {
    if (is_over() && event->type == KFD_IOC_EVENT_MEMORY) {
      data.memory_exception_data = event->fault;
    } else if (is_over() && known_age != 0) {
      std::memcpy(&data, &event->age, sizeof(event->age));
    }
  }

  std::shared_ptr<Event> event;
  kfd_event_data& data;
  uint64_t first_age;
  uint64_t known_age = 0;
  bool was_set;
};

void Events::Event::set() {
  is_set = !resets_itself || waiters == 0;
  ++age;
}

template <class Change>
int Events::change(uint32_t id, Change how) {
  {
    std::scoped_lock lock(mutex_);
    auto found = events_.find(id);
    if (found == events_.end()) {
      return EINVAL;
    }
    how(*found->second);
    if (found->second->is_destroyed) {
      events_.erase(found);
    }
  }
  changed_.notify_all();
  return 0;
}

int Events::create(kfd_ioctl_create_event_args& request) {
  const bool is_signal = request.event_type == KFD_IOC_EVENT_SIGNAL;
  std::scoped_lock lock(mutex_);
  uint32_t id = is_signal ? kFirstSignalId : kFirstOtherId;
  for (auto next = events_.lower_bound(id); next != events_.end() && next->first == id; ++next) {
    ++id;
  }
  if (is_signal && id >= KFD_SIGNAL_EVENT_LIMIT) {
    return ENOSPC;
  }
  events_[id] = std::make_shared<Event>(Event{request.event_type, request.auto_reset != 0});
  request.event_id = request.event_trigger_data = id;
  request.event_slot_index = is_signal ? id : 0;
  request.event_page_offset = is_signal ? kMailboxPageOffset : 0;
  return 0;
}

int Events::destroy(uint32_t id) {
  return change(id, [](Event& event) { event.is_destroyed = true; });
}

int Events::set(uint32_t id) {
  return change(id, [](Event& event) { event.set(); });
}

int Events::reset(uint32_t id) {
  return change(id, [](Event& event) { event.is_set = false; });
}

int Events::wait(kfd_ioctl_wait_events_args& request) {
  std::unique_lock lock(mutex_);
  std::list<Waiter> waiters;
  request.wait_result = KFD_IOC_WAIT_RESULT_FAIL;
  for (kfd_event_data& data : std::span(
           static_cast<kfd_event_data*>(as_pointer(request.events_ptr)), request.num_events)) {
    auto found = events_.find(data.event_id);
    if (found == events_.end()) {
      return EINVAL;
    }
    waiters.emplace_back(found->second, data);
  }

  auto has_failed = [&] { return std::ranges::any_of(waiters, &Waiter::has_failed); };
  auto is_over = [&] {
    return has_failed() ||
           (request.wait_for_all != 0 ? std::ranges::all_of(waiters, &Waiter::is_over)
                                      : std::ranges::any_of(waiters, &Waiter::is_over));
  };
  if (request.timeout == kForEver) {
    changed_.wait(lock, is_over);
  } else if (!changed_.wait_for(lock, std::chrono::milliseconds(request.timeout), is_over)) {
    request.wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
    return 0;
  }
  if (has_failed()) {
    return EIO;
  }
  std::ranges::for_each(waiters, &Waiter::answer);
  request.wait_result = KFD_IOC_WAIT_RESULT_COMPLETE;
  return 0;
}

void Events::report(const kfd_hsa_memory_exception_data& fault) {
  std::scoped_lock lock(mutex_);
  for (const auto& [id, event] : events_) {
    if (event->type == KFD_IOC_EVENT_MEMORY) {
      event->fault = fault;
      event->set();
    }
  }
  changed_.notify_all();
}

}  // namespace gantry::sim::hsa::kfd
