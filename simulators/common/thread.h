// Threads of a simulator's own, inside someone else's process.
#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>

namespace gantry::sim {

// The program's signals are not for our threads, so the new one has them blocked.
template <class Body>
std::thread start_thread(const char* name, Body body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  std::thread thread([=] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace gantry::sim
