// Runs each region on a thread that libomp regards as an initial thread, as OpenMP requires.
//
// That is the caller itself in serial code. Inside a parallel region, libomp would treat the
// region's teams and parallel constructs as nested ones, so a thread of our own takes it.
//
// Any thread may call `run`. The threads start on first need, sleep when idle, and end with the
// object.
#pragma once

#include <pthread.h>

#include "support/lease_pool.h"
#include "support/semaphore.h"
#include "support/status.h"

namespace gantry::host {

class InitialThreads {
 public:
  struct Job {
    void (*function)(void*);
    void* argument;
  };

  // Returns when the job has.
  Status run(Job job);

 private:
  class Worker {
   public:
    static Result<std::unique_ptr<Worker>> start();
    ~Worker();
    void run(Job job);

   private:
    static void* serve(void* worker);

    std::optional<pthread_t> thread_;
    Job job_{};  // without a function, it asks the thread to end
    Semaphore submitted_;
    Semaphore finished_;
  };

  LeasePool<Worker> workers_;
};

}  // namespace gantry::host
