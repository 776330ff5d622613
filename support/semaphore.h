// A counting semaphore that any thread may use. GCC 12's std::counting_semaphore can miss a
// wake-up.
#pragma once

#include <semaphore.h>

#include <chrono>
#include <cstdlib>

namespace gantry {

class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void release() { sem_post(&semaphore_); }
  // A signal may end it early.
  bool try_acquire_for(std::chrono::nanoseconds timeout) {
    if (timeout.count() == 0) {
      return sem_trywait(&semaphore_) == 0;
    }
    const auto [seconds, nanoseconds] = std::ldiv(
        (std::chrono::steady_clock::now().time_since_epoch() + timeout).count(), 1'000'000'000);
    const timespec deadline = {seconds, nanoseconds};
    return sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &deadline) == 0;
  }
  void acquire() {
    // It fails only when a signal interrupts it.
    while (sem_wait(&semaphore_) != 0) {
    }
  }

 private:
  sem_t semaphore_{};
};

}  // namespace gantry
