// Notices when deferred work is over. Each device that has had such work has a thread that polls
// it, and so does the host. A thread that waits for such work polls it itself.
//
// The threads poll once a millisecond. They poll without a pause only while something is urgent and
// no waiting thread is polling. With nothing to watch, they sleep. Any thread may call anything
// here.
#pragma once

#include <functional>

#include "libomptarget/tasks/task.h"
#include "support/spin.h"

namespace gantry {

class Watched {
 public:
  enum class Change { kNone, kAdvanced, kOver };

  virtual ~Watched() = default;
  // It must not wait for a device. One thread at a time calls it, until it is over.
  virtual Change poll(ReadyTasks& ready) = 0;
};

// Null is the host.
void watch(const Device* device, std::shared_ptr<Watched> watched);
// Calls `then` once `is_over()`, which must not wait.
void when(std::function<bool()> is_over, std::function<void(ReadyTasks&)> then);

// Counts the things that are blocked until somebody notices that other work is over.
void change_urgency(int change);

// For a thread that may have other things to do. A short kernel is over sooner than another thread
// could take over the wait.
constexpr Duration kTimeSlice = std::chrono::microseconds(30);

// Polls everything until `is_over()`. False if the time runs out. The caller holds no lock.
bool help_until(const std::function<bool()>& is_over, Duration timeout);

// For the child of a fork, which has none of the threads.
void forget_parents_progress();

}  // namespace gantry
