#include "plugins-nextgen/host/initial_thread.h"

#include <cstring>

#include "plugins-nextgen/host/libomp.h"
#include "plugins-nextgen/host/region_stack.h"
#include "support/system/signal_mask.h"

namespace gantry::host {

bool on_initial_thread() {
  // Only an initial task has no parent. The level would not show a host's teams region.
  return __kmpc_get_parent_taskid == nullptr || __kmpc_get_parent_taskid() == 0;
}

InitialThread::~InitialThread() {
  wait();
  if (thread_) {
    job_ = {};
    submitted_.release();
    pthread_join(*thread_, nullptr);
  }
}

Status InitialThread::start(Job job) {
  if (!thread_) {
    const ProgramSignalsBlocked blocked;
    const size_t stack_bytes = thread_stack_bytes();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread;
    const int code = pthread_create(&thread, &attributes, serve, this);
    pthread_attr_destroy(&attributes);
    if (code != 0) {
      return error(GANTRY_ERROR_FAILED,
                   "cannot start a thread for the region, with {} bytes of stack: {}", stack_bytes,
                   std::strerror(code));
    }
    pthread_setname_np(thread, "gantry-region");
    thread_ = thread;
  }
  job_ = job;
  busy_ = true;
  submitted_.release();
  return {};
}

bool InitialThread::wait(Duration timeout) {
  busy_ = busy_ && !finished_.try_acquire_for(timeout);
  return !busy_;
}

void InitialThread::wait() {
  if (std::exchange(busy_, false)) {
    finished_.acquire();
  }
}

void* InitialThread::serve(void* self) {
  auto& thread = *static_cast<InitialThread*>(self);
  for (thread.submitted_.acquire(); thread.job_.function != nullptr; thread.submitted_.acquire()) {
    thread.job_.function(thread.job_.argument);
    thread.finished_.release();
  }
  return nullptr;
}

}  // namespace gantry::host
