#include "plugins-nextgen/common/output/polling_thread.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <optional>

#include "support/semaphore.h"
#include "support/spin.h"
#include "support/system/core_set.h"
#include "support/system/signal_mask.h"

extern "C" void* __dso_handle;

namespace gantry {
namespace {

constexpr Duration kShortestSleep = std::chrono::microseconds(50);
constexpr Duration kLongestSleep = std::chrono::milliseconds(100);

}  // namespace

class PollingThread::State {
 public:
  Status start(const char* name, std::function<bool()> poll) {
    process_ = getpid();
    std::scoped_lock lock(mutex_);
    if (is_stopped_) {
      return {};
    }
    poll_ = std::move(poll);
    const ProgramSignalsBlocked blocked;
    pthread_t thread;
    if (const int failure = pthread_create(&thread, nullptr, run, this); failure != 0) {
      return error(GANTRY_ERROR_FAILED, "a thread cannot be started: {}", std::strerror(failure));
    }
    thread_ = thread;
    pthread_setname_np(thread, name);
    // The caller may be bound to one core, on which it will spin while it waits for the device.
    pthread_setaffinity_np(thread, sizeof(cpu_set_t), &CoreSet::of_process().native());
    return {};
  }

  void stop() {
    is_stopped_ = true;
    if (process_ != getpid()) {
      return;
    }
    std::scoped_lock lock(mutex_);
    if (thread_) {
      wake_.release();
      pthread_join(*thread_, nullptr);
      thread_.reset();
      poll_();
    }
  }

 private:
  static void* run(void* argument) {
    auto& self = *static_cast<State*>(argument);
    // Until there has been work, it sleeps as if that were long ago.
    Clock::time_point last_work;
    while (!self.is_stopped_) {
      if (self.poll_()) {
        last_work = Clock::now();
      } else {
        self.wake_.try_acquire_for(
            std::clamp((Clock::now() - last_work) / 4, kShortestSleep, kLongestSleep));
      }
    }
    return nullptr;
  }

  std::atomic<pid_t> process_ = 0;  // that called `start`
  std::atomic<bool> is_stopped_ = false;
  Semaphore wake_;

  std::mutex mutex_;  // held to start and to stop
  std::function<bool()> poll_;
  std::optional<pthread_t> thread_;
};

PollingThread::PollingThread() : state_(std::make_shared<State>()) {
  auto stop_at_exit = [](void* argument) {
    const std::unique_ptr<std::shared_ptr<State>> state(
        static_cast<std::shared_ptr<State>*>(argument));
    (*state)->stop();
  };
  // It is tied to this library, or one that a library's constructor registers would run only after
  // the destructors of the plugins.
  abi::__cxa_atexit(stop_at_exit, new std::shared_ptr<State>(state_), &__dso_handle);
}

Status PollingThread::start(const char* name, std::function<bool()> poll) {
  return state_->start(name, std::move(poll));
}

void PollingThread::stop() {
  state_->stop();
}

}  // namespace gantry
