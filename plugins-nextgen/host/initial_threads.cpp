#include "plugins-nextgen/host/initial_threads.h"

#include <cstring>

// Weak, because a process that only drives the plugin's table has no libomp.
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_level();
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_get_num_teams();

namespace gantry::host {
namespace {

bool is_initial_thread() {
  return omp_get_level == nullptr || (omp_get_level() == 0 && omp_get_num_teams() == 1);
}

}  // namespace

Status InitialThreads::run(Job job) {
  if (is_initial_thread()) {
    job.function(job.argument);
    return {};
  }
  LeasePool<Worker>::Lease worker = workers_.try_borrow();
  if (!worker) {
    GANTRY_ASSIGN(std::unique_ptr<Worker> started, Worker::start());
    worker = workers_.add(std::move(started));
  }
  worker->run(job);
  return {};
}

Result<std::unique_ptr<InitialThreads::Worker>> InitialThreads::Worker::start() {
  auto worker = std::make_unique<Worker>();
  pthread_t thread;
  if (int code = pthread_create(&thread, nullptr, serve, worker.get()); code != 0) {
    return error(GANTRY_ERROR_FAILED, "cannot start a thread for the region: {}",
                 std::strerror(code));
  }
  pthread_setname_np(thread, "gantry-region");
  worker->thread_ = thread;
  return worker;
}

InitialThreads::Worker::~Worker() {
  if (thread_) {
    job_ = {};
    submitted_.release();
    pthread_join(*thread_, nullptr);
  }
}

void InitialThreads::Worker::run(Job job) {
  job_ = job;
  submitted_.release();
  finished_.acquire();
}

void* InitialThreads::Worker::serve(void* worker) {
  auto& self = *static_cast<Worker*>(worker);
  for (self.submitted_.acquire(); self.job_.function != nullptr; self.submitted_.acquire()) {
    self.job_.function(self.job_.argument);
    self.finished_.release();
  }
  return nullptr;
}

}  // namespace gantry::host
