// The steps of a stream that cannot be given to its device yet, and the thread that takes them.
//
// A step gets here if it has to wait on the host, as a host function does, and so does every step
// behind it. So a stream's calls return at once, on any device. Any thread may call anything here.
//
// A step that fails loses the device, as a kernel's fault does: its call has reported success, and
// later work, on any stream, would go on without its results.
#pragma once

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/spin.h"
#include "support/status.h"

namespace gantry {

class Backlog {
 public:
  using Step = std::function<Status()>;

  explicit Backlog(DeviceHandle& device) : device_(device) {}
  Backlog(const Backlog&) = delete;
  // Waits for the steps that are left.
  ~Backlog();

  // Steps are numbered from 1. One counts as left until it has returned.
  uint64_t added() const { return added_.load(std::memory_order_acquire); }
  bool has_done(uint64_t step) const { return done_.load(std::memory_order_acquire) >= step; }
  bool is_empty() const { return has_done(added()); }

  // Calls never overlap. It waits while thousands are left, unless the caller is itself a step.
  Status add(Step step);
  // False means that the time ran out.
  bool wait(uint64_t step, Duration timeout);

  // Whether the caller is a step of any backlog.
  static bool is_in_step();

 private:
  struct Worker {
    std::mutex mutex;  // guards what follows
    std::condition_variable changed;
    std::deque<Step> steps;
    bool is_ending = false;
    std::thread thread;
  };

  void take(Step&& step);
  void work();

  DeviceHandle& device_;
  const pid_t process_ = getpid();
  // The child of a fork has no such thread, and must leave all of this alone.
  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>();
  std::atomic<uint64_t> added_ = 0;
  std::atomic<uint64_t> done_ = 0;
};

}  // namespace gantry
