// Threads of a simulator's own, inside someone else's process.
#pragma once

#include <pthread.h>

#include <thread>

#include "support/system/signal_mask.h"

namespace gantry::sim {

// The program's signals are not for our threads, so the new one has them blocked.
template <class Body>
std::thread start_thread(const char* name, Body body) {
  const ProgramSignalsBlocked blocked;
  return std::thread([=] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

}  // namespace gantry::sim
