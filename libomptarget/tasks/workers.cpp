#include "libomptarget/tasks/workers.h"

#include <fmt/core.h>
#include <pthread.h>

#include <cstring>
#include <deque>
#include <vector>

#include "libomptarget/abi/libomp.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "plugins-nextgen/common/queues/abandon.h"
#include "plugins-nextgen/common/queues/waiting_time.h"
#include "support/semaphore.h"
#include "support/system/core_set.h"
#include "support/system/signal_mask.h"

namespace gantry {
namespace {

constexpr size_t kMostWorkers = 32;

using Job = std::function<void(ReadyTasks&)>;

// The graph's mutex guards it.
struct Pool {
  std::deque<Job> jobs;
  // The last to fall idle is woken first, since on the CPU device each keeps a team of its own.
  std::vector<Semaphore*> idle;
  size_t workers = 0;
  size_t awake = 0;  // workers that will check `jobs` before they sleep
};

constinit Pool* pool = nullptr;

[[noreturn]] void work() {
  Semaphore alarm;
  std::unique_lock lock(graph_mutex());
  while (true) {
    --pool->awake;
    if (pool->jobs.empty()) {
      pool->idle.push_back(&alarm);
      lock.unlock();
      alarm.acquire();
      lock.lock();
      continue;
    }
    ReadyTasks ready;
    {
      const Job job = std::move(pool->jobs.front());
      pool->jobs.pop_front();
      lock.unlock();
      job(ready);
    }
    // This worker counts as awake before it starts the job's successors. So no other is woken for
    // the next link of a chain, which stays on this thread.
    lock.lock();
    ++pool->awake;
    lock.unlock();
    ready.run();
    lock.lock();
  }
}

}  // namespace

void run_on_worker(Job job) {
  std::unique_lock lock(graph_mutex());
  pool = pool != nullptr ? pool : new Pool;
  pool->jobs.push_back(std::move(job));
  if (pool->jobs.size() <= pool->awake) {
    return;
  }
  if (!pool->idle.empty()) {
    Semaphore* alarm = pool->idle.back();
    pool->idle.pop_back();
    ++pool->awake;
    lock.unlock();
    alarm->release();
  } else if (pool->workers < kMostWorkers) {
    ++pool->workers;
    ++pool->awake;
    lock.unlock();
    start_own_thread("gantry-worker", work);
  }
}

void start_own_thread(const char* name, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // A region may run on it, and OMP_STACKSIZE is for every thread that OpenMP makes.
  size_t stack_bytes = 0;
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  pthread_attr_setstacksize(&attributes, std::max(stack_bytes, abi::kmp_get_stacksize_s()));
  const CoreSet cores = CoreSet::of_process();
  pthread_attr_setaffinity_np(&attributes, sizeof(cpu_set_t), &cores.native());

  auto run = [](void* argument) -> void* {
    Waiting::leave_out_this_thread();
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(argument)))();
    return nullptr;
  };
  const ProgramSignalsBlocked blocked;
  pthread_t thread;
  const int code = pthread_create(&thread, &attributes, run, new std::function(std::move(body)));
  pthread_attr_destroy(&attributes);
  if (code != 0) {
    stop_program(nullptr, fmt::format("cannot start a thread for nowait constructs: {}",
                                      std::strerror(code)));
  }
  pthread_setname_np(thread, name);
}

void forget_parents_workers() {
  abandon(std::exchange(pool, nullptr));
}

}  // namespace gantry
