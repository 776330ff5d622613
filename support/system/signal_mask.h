// Keeps the program's signals from the threads that Gantry or a vendor starts.
#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

namespace gantry {

// While it lives, the current thread and any that it starts block every signal but those that a
// thread raises by its own act. A program that waits for SIGTERM in sigwait() would otherwise be
// killed by it on a thread that it has never heard of.
class ProgramSignalsBlocked {
 public:
  ProgramSignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (int own : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
      sigdelset(&blocked, own);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  ProgramSignalsBlocked(const ProgramSignalsBlocked&) = delete;
  ~ProgramSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace gantry
