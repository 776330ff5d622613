// A mutex that the child of a fork finds unlocked, with its data whole: fork() waits for it.
//
// It is never destroyed. Its holder does nothing slow, and takes no other of its kind.
#pragma once

#include <pthread.h>

#include <atomic>
#include <mutex>

namespace gantry {

class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex() : older_(newest) {
    while (!newest.compare_exchange_weak(older_, this)) {
    }
    if (older_ == nullptr) {
      pthread_atfork(lock_all, unlock_all, unlock_all);
    }
  }

 private:
  static void lock_all() {
    forking.lock();
    newest_locked = newest;
    for (ForkSafeMutex* each = newest_locked; each != nullptr; each = each->older_) {
      each->lock();
    }
  }

  static void unlock_all() {
    for (ForkSafeMutex* each = newest_locked; each != nullptr; each = each->older_) {
      each->unlock();
    }
    forking.unlock();
  }

  static inline constinit std::atomic<ForkSafeMutex*> newest = nullptr;
  static inline constinit std::mutex forking;  // guards `newest_locked`
  static inline constinit ForkSafeMutex* newest_locked = nullptr;

  ForkSafeMutex* older_;
};

}  // namespace gantry
