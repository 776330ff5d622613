// Threads that libomp regards as initial threads, on which OpenMP says that a region must start.
//
// Serial code is on one already. Inside a parallel or teams region or a task, libomp would treat
// the region's constructs as nested ones, so a thread of our own takes it.
#pragma once

#include <pthread.h>

#include "support/semaphore.h"
#include "support/spin.h"
#include "support/status.h"

namespace gantry::host {

bool on_initial_thread();

// It starts on first need, sleeps when idle, and ends with the object. Calls never overlap.
class InitialThread {
 public:
  struct Job {
    void (*function)(void*);
    void* argument;
  };

  InitialThread() = default;
  InitialThread(const InitialThread&) = delete;
  ~InitialThread();

  // The thread is idle.
  Status start(Job job);
  // True if it is idle, or has become so in time.
  bool wait(Duration timeout);
  void wait();

 private:
  static void* serve(void* self);

  std::optional<pthread_t> thread_;
  bool busy_ = false;
  Job job_{};  // without a function, it asks the thread to end
  Semaphore submitted_;
  Semaphore finished_;
};

}  // namespace gantry::host
