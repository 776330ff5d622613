// A queue with tickets of its own, which hands work to the wrapped plugin at once or, in `delay`
// mode, as late as the contract allows.
//
// The caller's calls on it never overlap, which `Call` checks.
#pragma once

#include <functional>

#include "test/wrapper/ledger.h"

namespace gantry::wrapper {

class Queue {
 public:
  // Submits one piece of work to the wrapped queue. It owns all that it needs for that.
  using Submit = std::function<Status(gantry_queue*, uint32_t work_flags, gantry_ticket*)>;

  // Spans one call on a queue.
  class Call {
   public:
    Call(Queue& queue, std::string_view slot);
    Call(const Call&) = delete;
    ~Call() { queue_.in_call_ = false; }

   private:
    Queue& queue_;
  };

  Queue(Device& device, gantry_queue* inner_queue, bool is_exclusive);

  Device& device() const { return device_; }
  gantry_queue* inner_queue() const { return inner_; }
  bool is_exclusive() const { return is_exclusive_; }
  bool delays() const { return delays_; }

  // The work that the last `submit` added, for the ledger.
  Use last_use() const { return {progress_, last_ticket_}; }
  Status submit(Submit work, uint32_t work_flags, gantry_ticket* ticket);
  // Hands over what has been held back.
  Status start_through(gantry_ticket ticket);
  Status poll(gantry_ticket* completed);
  Status wait(gantry_ticket ticket, uint64_t timeout_nanoseconds, gantry_ticket* completed);
  // Lets what has started finish, so that nothing writes once the caller has heard of the loss.
  void lose_device(Status cause);
  void destroy();

 private:
  struct Work {
    gantry_ticket ticket = 0;
    uint32_t flags = 0;
    Submit submit;
    gantry_ticket inner_ticket = 0;
  };

  const Work* find_started(gantry_ticket ticket) const;
  uint32_t flags_of(gantry_ticket ticket);
  gantry_ticket next_awaited_ticket();
  bool stalls();
  Status report(Status outcome, gantry_ticket inner_completed, gantry_ticket* completed);

  Device& device_;
  gantry_queue* const inner_;
  const bool is_exclusive_;
  const bool delays_;
  const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  std::atomic<bool> in_call_{false};
  gantry_ticket last_ticket_ = 0;
  gantry_ticket reported_ = 0;
  bool has_new_work_ = false;
  bool stalled_ = false;
  std::deque<Work> held_;
  std::deque<Work> started_;
};

// Blocks until all that is on a queue of the wrapped plugin has completed.
Status drain(gantry_queue* inner_queue);

}  // namespace gantry::wrapper
