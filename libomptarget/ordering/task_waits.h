// How to wait for a device without taking libomp's threads from the tasks that it may be waiting
// for.
//
// Any thread may call anything here.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "libomptarget/base/abi.h"
#include "support/spin.h"
#include "support/status.h"

namespace gantry {

// What is left of a task whose routine has returned. libomp hands it back until it is over.
class Continuation {
 public:
  virtual ~Continuation() = default;
  // True once it is over.
  virtual bool resume() = 0;
};

// Where the current task leaves its continuation. Null if it cannot outlive its routine.
void** continuation_slot(int32_t thread);
// Clears the slot once the continuation is over.
void resume(void*& slot);

// Handing a task back wakes another helper each time, and all that are awake spin until it is over.
// So a helper does its task's waiting itself, as long as half of the others stay free.
class HelperWait {
 public:
  explicit HelperWait(int32_t thread);
  HelperWait(const HelperWait&) = delete;
  ~HelperWait() { waiting -= granted_ ? 1 : 0; }

  bool granted() const { return granted_; }

 private:
  static inline constinit std::atomic<int32_t> waiting = 0;
  const bool granted_;
};

// Tells the current task from all others that have not been freed.
const void* current_task();

inline abi::Dependence reading(const void* address) {
  return {reinterpret_cast<intptr_t>(address), 1, 0x1};
}
inline abi::Dependence writing(const void* address) {
  return {reinterpret_cast<intptr_t>(address), 1, 0x3};
}

// A deferred task that lasts until `is_over(timeout)`. However many there are, other tasks run.
void spawn_waiting_task(std::span<abi::Dependence> dependences,
                        std::function<bool(Duration)> is_over);

// Returns once `is_over(timeout)`. A long wait becomes a task scheduling point, because libomp
// leaves some tasks to the thread that generated them.
Status wait_among_tasks(const std::function<Result<bool>(Duration)>& is_over);

}  // namespace gantry
