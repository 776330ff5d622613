// The thread that calls the program back: signal handlers, queue errors and system events, one at a
// time and without the machine's lock.
#pragma once

#include <deque>
#include <functional>

#include "simulators/hsa/machine/signal.h"
#include "simulators/hsa/machine/worker.h"

namespace gantry::sim::hsa {

class Callbacks : public Worker {
 public:
  Callbacks(Order& order, Pace& pace, Random random);

  void add_handler(const SignalRef& signal, Condition condition, hsa_amd_signal_handler function,
                   void* argument);
  void add_event_handler(hsa_amd_system_event_callback_t function, void* argument);

  // `owner` names the task for cancel().
  void post(const void* owner, std::function<void()> task);
  // On return no task of `owner` is running, unless the caller is that task, and none will.
  void cancel(const void* owner, Lock& lock);

  // Whether the thread is inside one of the program's signal handlers.
  bool is_in_handler() const { return is_in_handler_; }

  // Aborts, as ROCr does, unless a handler accepts the event.
  void post_memory_fault(const Agent& gpu, uint64_t address);

 private:
  struct Handler {
    Handler(const SignalRef& watched, Condition wanted, std::condition_variable& wake)
        : signal(watched), condition(wanted), watch(watched, wanted, wake, true) {}

    SignalRef signal;
    Condition condition;
    Watch watch;
    hsa_amd_signal_handler function = nullptr;
    void* argument = nullptr;
    Hold hold{};
  };
  struct Task {
    const void* owner;
    std::function<void()> run;
  };

  void step(Lock& lock) override;
  void run_task(Lock& lock);
  void run_handler(std::list<Handler>::iterator handler, Lock& lock);

  Order& order_;
  Pace& pace_;
  std::list<Handler> handlers_;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void*>> event_handlers_;
  std::deque<Task> tasks_;
  bool has_posted_memory_fault_ = false;
  bool is_in_handler_ = false;
  const void* running_owner_ = nullptr;
  std::thread::id running_thread_;
  std::condition_variable task_ended_;
};

}  // namespace gantry::sim::hsa
