// The queues of all the GPUs, and the one thread that gives them turns. It holds the driver's lock
// during a turn, so memory never goes away under an engine. It lasts as long as the process.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "simulators/hsa/kfd/queue.h"

namespace gantry::sim::hsa::kfd {

class Scheduler {
 public:
  Scheduler();

  // Any thread may take the driver's lock, and gets it after the turn that is in progress.
  [[nodiscard]] std::unique_lock<std::mutex> pause();
  // Any thread may say that it is about to wait, so that there probably is work.
  void hurry() { hurried_.notify_one(); }

  // By id. The driver's lock guards it.
  std::map<uint32_t, std::unique_ptr<Queue>> queues;

 private:
  [[noreturn]] void run();

  std::mutex mutex_;
  std::atomic<uint32_t> contenders_ = 0;
  std::condition_variable hurried_;
};

}  // namespace gantry::sim::hsa::kfd
