// A counting semaphore that any thread may use. GCC 12's std::counting_semaphore can miss a
// wake-up.
#pragma once

#include <semaphore.h>
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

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
    if (sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &deadline) != 0) {
      return false;
    }
#ifdef __SANITIZE_THREAD__
    __tsan_acquire(&semaphore_);  // ThreadSanitizer does not intercept this wait
#endif
    return true;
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
