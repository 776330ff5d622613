#include "simulators/hsa/machine/callbacks.h"

#include <cstdlib>

#include "simulators/common/counter.h"
#include "simulators/common/report.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

Counter handlers_run("handlers-run");

}  // namespace

Callbacks::Callbacks(Order& order, Pace& pace, Random random)
    : Worker("sim-callbacks", pace, random), order_(order), pace_(pace) {}

void Callbacks::add_handler(const SignalRef& signal, Condition condition,
                            hsa_amd_signal_handler function, void* argument) {
  Handler& handler = handlers_.emplace_back(signal, condition, wake_);
  handler.function = function;
  handler.argument = argument;
  handler.hold = pace_.hold(random_);
  wake();
}

void Callbacks::add_event_handler(hsa_amd_system_event_callback_t function, void* argument) {
  event_handlers_.emplace_back(function, argument);
}

void Callbacks::post(const void* owner, std::function<void()> task) {
  tasks_.push_back({owner, std::move(task)});
  wake();
}

void Callbacks::cancel(const void* owner, Lock& lock) {
  std::erase_if(tasks_, [&](const Task& task) { return task.owner == owner; });
  task_ended_.wait(lock, [&] {
    return running_owner_ != owner || running_thread_ == std::this_thread::get_id();
  });
}

void Callbacks::post_memory_fault(const Agent& gpu, uint64_t address) {
  // ROCr drops its handler after one, so whoever waits for the second's kernel waits for ever.
  if (std::exchange(has_posted_memory_fault_, true)) {
    broken(kUnreportedFault, "GPU {} had a page fault at {:#x}, after an earlier one",
           gpu.gpu_index, address);
    return;
  }
  hsa_amd_event_t event{.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT};
  event.memory_fault = {gpu.handle(), address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT};
  post(this, [event, handlers = event_handlers_] {
    bool accepted = false;
    for (auto [function, argument] : handlers) {
      accepted |= function(&event, argument) == HSA_STATUS_SUCCESS;
    }
    if (!accepted) {
      say("no system event handler accepted the memory fault");
      std::abort();
    }
  });
}

void Callbacks::step(Lock& lock) {
  if (!tasks_.empty()) {
    run_task(lock);
    return;
  }
  // Any of the handlers that are ready may be next.
  auto chosen = handlers_.end();
  uint32_t ready = 0;
  for (auto handler = handlers_.begin(); handler != handlers_.end(); ++handler) {
    if (handler->watch.holds() && random_.one_in(++ready)) {
      chosen = handler;
    }
  }
  if (chosen == handlers_.end()) {
    sleep(lock);
  } else if (!sleep_if_held(chosen->hold, lock)) {
    run_handler(chosen, lock);
  }
}

void Callbacks::run_task(Lock& lock) {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  running_owner_ = task.owner;
  running_thread_ = std::this_thread::get_id();
  {
    Unlocked unlocked(lock);
    task.run();
  }
  running_owner_ = nullptr;
  task_ended_.notify_all();
}

void Callbacks::run_handler(std::list<Handler>::iterator handler, Lock& lock) {
  SignalRef signal = handler->signal;
  Condition condition = handler->condition;
  hsa_amd_signal_handler function = handler->function;
  void* argument = handler->argument;
  int64_t value = signal->value;
  order_.host().merge(signal->knowledge);
  // The function may reset or destroy the signal.
  handlers_.erase(handler);
  handlers_run.add();
  bool again = false;
  is_in_handler_ = true;
  {
    Unlocked unlocked(lock);
    again = function(value, argument);
  }
  is_in_handler_ = false;
  if (again) {
    add_handler(signal, condition, function, argument);
  }
}

}  // namespace gantry::sim::hsa
