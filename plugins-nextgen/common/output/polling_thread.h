// A thread that calls one function again and again, and sleeps the longer the less that finds.
//
// `exit` stops it where it would destroy a static object that was made with this one. So one that
// is made just after a plugin has started serves the program's own destructors, and is gone before
// the vendor's exit handlers free what it reads. A forked child has no such thread, and never
// waits for it. Any thread but its own may call anything here.
#pragma once

#include <functional>
#include <memory>

#include "support/status.h"

namespace gantry {

class PollingThread {
 public:
  PollingThread();
  PollingThread(const PollingThread&) = delete;
  ~PollingThread() { stop(); }

  // Once at most; after `stop` it does nothing. `poll` says whether it found work.
  Status start(const char* name, std::function<bool()> poll);
  // Waits for the thread, and then polls a last time.
  void stop();

 private:
  class State;

  const std::shared_ptr<State> state_;  // shared with the exit handler, which cannot be withdrawn
};

}  // namespace gantry
