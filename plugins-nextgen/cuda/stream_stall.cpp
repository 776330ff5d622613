#include "plugins-nextgen/cuda/stream_stall.h"

#include <pthread.h>

#include <set>
#include <thread>

#include "support/system/signal_mask.h"

namespace gantry::cuda {
namespace {

constexpr auto kTick = std::chrono::milliseconds(10);
constexpr uint32_t kMostTicks = 2;
constexpr uint32_t kMostBlockingLaunches = 3;

}  // namespace

// It is made by the first stall, so only under a profiler, and never calls the driver.
class StreamStall::Watchdog {
 public:
  static Watchdog& get() {
    static auto* const instance = new Watchdog;
    return *instance;
  }

  // False if there is no thread to watch it.
  bool add(StreamStall& stall) {
    std::scoped_lock lock(mutex_);
    return is_running_ && stalls_.insert(&stall).second;
  }

  // Whether it had to end the stall.
  bool remove(StreamStall& stall) {
    std::scoped_lock lock(mutex_);
    stalls_.erase(&stall);
    return stall.ticks_ >= kMostTicks;
  }

 private:
  Watchdog() {
    const ProgramSignalsBlocked blocked;
    auto run = [](void* self) -> void* { static_cast<Watchdog*>(self)->watch(); };
    pthread_t thread;
    is_running_ = pthread_create(&thread, nullptr, run, this) == 0;
    if (is_running_) {
      pthread_setname_np(thread, "gantry-stalls");
      pthread_detach(thread);
    }
  }

  [[noreturn]] void watch() {
    while (true) {
      std::this_thread::sleep_for(kTick);
      std::scoped_lock lock(mutex_);
      for (StreamStall* stall : stalls_) {
        if (++stall->ticks_ == kMostTicks) {
          stall->release();
        }
      }
    }
  }

  bool is_running_;
  std::mutex mutex_;
  std::set<StreamStall*> stalls_;
};

// The count is never reset, so a graph that has captured one of these waits does not stop at it.
StreamStall::StreamStall(gantry_queue& queue)
    : queue_(queue), count_(std::atomic_ref(*queue.release_count).load() + 1) {
  is_watched_ =
      queue.device->blocking_launches < kMostBlockingLaunches && Watchdog::get().add(*this);
  if (is_watched_) {
    driver.cuStreamWaitValue64(queue.stream, as_device_pointer(queue.release_count), count_,
                               CU_STREAM_WAIT_VALUE_GEQ);
  }
}

StreamStall::~StreamStall() {
  if (!is_watched_) {
    return;
  }
  const bool was_late = Watchdog::get().remove(*this);
  release();
  // A launch also waits while its stream is full, and then its kernel has yet to run.
  const bool has_blocked = was_late && driver.cuStreamQuery(queue_.stream) == CUDA_SUCCESS;
  std::atomic<uint32_t>& in_a_row = queue_.device->blocking_launches;
  in_a_row = has_blocked ? in_a_row + 1 : 0;
}

void StreamStall::release() const {
  std::atomic_ref(*queue_.release_count).store(count_, std::memory_order_release);
}

}  // namespace gantry::cuda
