#include "libomptarget/process/helper_threads.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "support/settings.h"
#include "support/signal_mask.h"
#include "support/spin.h"

namespace gantry {
namespace {

constinit std::atomic<bool> used = false;
constinit bool disowned = false;
constinit thread_local bool keeps_own_tasks = false;

// False once it sleeps or has ended, and where there is no /proc.
bool is_running(pid_t thread) {
  std::FILE* status = std::fopen(fmt::format("/proc/self/task/{}/stat", thread).c_str(), "re");
  if (status == nullptr) {
    return false;
  }
  char state = 0;
  const bool has_state = std::fscanf(status, "%*d (%*[^)]) %c", &state) == 1;
  std::fclose(status);
  return has_state && state != 'S';
}

void* join_libomp_and_end(void* own_id) {
  pthread_setname_np(pthread_self(), "gantry-exit");
  abi::__kmpc_global_thread_num(nullptr);
  *static_cast<std::atomic<pid_t>*>(own_id) = gettid();
  return nullptr;
}

}  // namespace

// libomp numbers them from one, and has no routine that counts them.
int32_t helper_thread_count() {
  constexpr uint64_t kMostHelpers = 16;
  static const uint64_t count =
      settings().is_on(Setting::kUseHelperThreads)
          ? std::min(settings().number(Setting::kHelperThreads), kMostHelpers)
          : 0;
  return static_cast<int32_t>(count);
}

bool is_helper_thread() {
  return is_helper_thread(abi::__kmpc_global_thread_num(nullptr));
}

void note_use_of_helper_threads() {
  if (!used.load(std::memory_order_relaxed)) {
    used = true;
  }
}

bool were_helper_threads_used() {
  return used;
}

abi::Task* allocate_target_task(const abi::Ident* where, int32_t thread, int32_t flags,
                                size_t task_bytes, size_t shareds_bytes,
                                int32_t (*routine)(int32_t, abi::Task*), int64_t device) {
  if (keeps_own_tasks) {
    return abi::__kmpc_omp_task_alloc(where, thread, flags, task_bytes, shareds_bytes, routine);
  }
  return abi::__kmpc_omp_target_task_alloc(where, thread, flags, task_bytes, shareds_bytes, routine,
                                           device);
}

void keep_tasks_from_helper_threads() {
  keeps_own_tasks = true;
}

void disown_helper_threads() {
  disowned = used;
  if (disowned) {
    abi::kmp_set_defaults("LIBOMP_USE_HIDDEN_HELPER_TASK=0");
  }
}

bool are_helper_threads_disowned() {
  return disowned;
}

// Only the first of libomp's threads to end waits for the helpers. This one is made for that.
void excuse_helper_threads() {
  if (!used) {
    return;
  }
  static constinit std::atomic<pid_t> stand_in = 0;
  const ProgramSignalsBlocked blocked;
  pthread_t thread;
  if (pthread_create(&thread, nullptr, join_libomp_and_end, &stand_in) != 0) {
    return;
  }
  pthread_detach(thread);
  constexpr auto kLookInterval = std::chrono::microseconds(200);
  while (stand_in == 0) {
    std::this_thread::sleep_for(kLookInterval);
  }
  // It may get past that wait, and then spin for ever on a lock of libomp's.
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  while (is_running(stand_in) && Clock::now() < deadline) {
    std::this_thread::sleep_for(kLookInterval);
  }
}

}  // namespace gantry
