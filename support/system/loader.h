// The dynamic loader holds its lock while a library's constructors and destructors run, and those
// may offload. Such a thread must never wait for another that is about to call the loader.
//
// Any thread may call anything here.
#pragma once

#include <mutex>

namespace gantry {

enum class LoaderAmongCallers { kNo, kYes, kUnknown };

// The C library tells nobody, so this walks the stack, which may have a frame that cannot be
// unwound.
LoaderAmongCallers find_loader_among_callers();

// For work that may call the loader, and that is wasteful but harmless to do twice. Other threads
// wait for the lock, but one that the loader may have called goes ahead without the lock.
inline std::unique_lock<std::mutex> lock_unless_in_loader(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock && find_loader_among_callers() == LoaderAmongCallers::kNo) {
    lock.lock();
  }
  return lock;
}

}  // namespace gantry
