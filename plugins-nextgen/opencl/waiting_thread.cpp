#include "plugins-nextgen/opencl/waiting_thread.h"

#include "support/system/signal_mask.h"

namespace gantry::opencl {

WaitingThread::WaitingThread() {
  // Kernels run on this stack, and the driver counts on 8 MiB, whatever the process's limit.
  constexpr size_t kStackBytes = 16 * kMiB;
  const ProgramSignalsBlocked for_the_thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  auto start = [](void* self) -> void* {
    static_cast<WaitingThread*>(self)->serve();
    return nullptr;
  };
  if (pthread_t thread{}; pthread_create(&thread, &attributes, start, this) == 0) {
    thread_ = thread;
  }
  pthread_attr_destroy(&attributes);
}

WaitingThread::~WaitingThread() {
  {
    std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  wakings_.release();
  if (thread_) {
    pthread_join(*thread_, nullptr);
  }
}

void WaitingThread::wait_for(std::shared_ptr<Event> event) {
  std::scoped_lock lock(mutex_);
  if (std::exchange(next_, std::move(event)) == nullptr) {
    wakings_.release();
  }
}

void WaitingThread::serve() {
  while (true) {
    wakings_.acquire();
    std::unique_lock lock(mutex_);
    if (is_stopping_) {
      return;
    }
    const std::shared_ptr<Event> event = std::move(next_);
    lock.unlock();
    cl_event handle = event->get();
    cl.clWaitForEvents(1, &handle);
  }
}

}  // namespace gantry::opencl
