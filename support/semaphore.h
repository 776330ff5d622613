// A counting semaphore that any thread may use. GCC 12's std::counting_semaphore can miss a
// wake-up.
#pragma once

#include <semaphore.h>

namespace gantry {

class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void release() { sem_post(&semaphore_); }
  bool try_acquire() { return sem_trywait(&semaphore_) == 0; }
  void acquire() {
    // It fails only when a signal interrupts it.
    while (sem_wait(&semaphore_) != 0) {
    }
  }

 private:
  sem_t semaphore_{};
};

}  // namespace gantry
