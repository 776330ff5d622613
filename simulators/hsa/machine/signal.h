// Signals, and waiting for them. The machine's lock guards all of it.
#pragma once

#include <condition_variable>
#include <list>

#include "simulators/hsa/aql.h"
#include "simulators/hsa/machine/order.h"

namespace gantry::sim::hsa {

class Queue;
class Watch;

struct Signal {
  uint64_t handle = 0;
  int64_t value = 0;
  bool gpu_only = false;
  Queue* doorbell_of = nullptr;
  Knowledge knowledge;  // passes to whoever observes the value
  Users completers;     // will decrement it
  Users dependents;     // wait for it to be 0
  std::list<const Watch*> watches;
  // Of the last operation that completed it, if that was profiled.
  uint64_t start_ticks = 0;
  uint64_t end_ticks = 0;

  void set(int64_t new_value, const Knowledge& writer);

  // These stop the program if the signal is not free for that use.
  void check_store(int64_t new_value, const Order& order);
  void check_destruction(const Order& order);
  void add_dependent(const OperationRef& operation, const Order& order);
};
using SignalRef = std::shared_ptr<Signal>;

// While it exists, each change of the signal that meets the condition wakes a thread.
class Watch {
 public:
  Watch(SignalRef signal, Condition condition, std::condition_variable& wake,
        bool for_handler = false);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { signal_->watches.erase(position_); }

  Signal& signal() const { return *signal_; }
  bool holds() const { return condition_.holds_for(signal_->value); }

 private:
  friend Signal;

  SignalRef signal_;
  Condition condition_;
  std::condition_variable& wake_;
  bool for_handler_;
  std::list<const Watch*>::iterator position_;
};

// Removes the watches that hold, and adds what their signals know to `learner`.
// Returns how many there were.
size_t observe(std::list<Watch>& watches, Knowledge& learner);

}  // namespace gantry::sim::hsa
