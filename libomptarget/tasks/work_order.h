// The order in which a device's OpenMP work was encountered, for the events that it completes and
// those that it waits for. Only programs that use such events keep it; see event_use.h.
//
// Each construct and each copy routine holds a token from its encounter to its end. Work waits for
// an event on the host, before it has taken or read anything, so it cannot block earlier work.
//
// Any thread may call anything here.
#pragma once

#include <functional>

#include "plugins-nextgen/common/devices/device.h"
#include "plugins-nextgen/common/queues/event.h"

namespace gantry {

// The work is over when the last copy is gone.
class OrderToken {
 public:
  // An empty one, unless the order is kept and there is a device.
  static OrderToken take(Device* device) {
    return is_order_kept() && device != nullptr ? take_next(*device) : OrderToken();
  }
  static bool is_order_kept() { return order_is_kept.load(std::memory_order_relaxed); }
  static void keep_order() { order_is_kept = true; }

  explicit operator bool() const { return place_ != nullptr; }

  // Returns when the events that the work must wait for are complete.
  Status wait() const { return place_ != nullptr ? wait_for_events() : Status(); }
  // Whether that would return at once, if only with a failure.
  bool is_clear() const { return place_ == nullptr || have_events_completed(); }
  // All that is left of the work is on this queue, which the caller has borrowed.
  void note_submitted(Queue& queue) const;

 private:
  struct Place;

  static OrderToken take_next(Device& device);
  Status wait_for_events() const;
  bool have_events_completed() const;

  static inline constinit std::atomic<bool> order_is_kept = false;
  std::shared_ptr<const Place> place_;
};

// An event that completes with the work that has been encountered so far.
std::shared_ptr<Event> record_work(Device& device);
// Work that is encountered from now on waits for the event.
Status make_later_work_wait(Device& device, std::shared_ptr<Event> event);
}  // namespace gantry
