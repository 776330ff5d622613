#include "libomptarget/ordering/task_waits.h"

#include <dlfcn.h>

#include <memory>

#include "libomptarget/base/libomp.h"
#include "libomptarget/ordering/host_tasks.h"
#include "libomptarget/process/exit_gate.h"
#include "libomptarget/process/helper_threads.h"

namespace gantry {
namespace {

constexpr Duration kForever = Duration::max();
// How long a waiting task keeps its thread before it lets another have a go.
constexpr auto kTimeSlice = std::chrono::microseconds(30);
constexpr auto kNapBetweenSlices = std::chrono::microseconds(100);
constexpr auto kLongTimeSlice = std::chrono::milliseconds(2);
// Most waits are over by then, and are spared the task.
constexpr auto kShortWait = std::chrono::milliseconds(10);

// The waiting tasks further down this thread's stack, which a blocked thread would hold up too.
constinit thread_local int suspended_waits = 0;

// libomp looks the query up once, and cannot see it if a dlopen has loaded us privately.
bool libomp_can_resume() {
  static const bool visible =
      dlsym(dlopen(nullptr, RTLD_LAZY), "__tgt_target_nowait_query") != nullptr;
  return visible;
}

// libomp counts neither a serial team's tasks nor a final task's, which it takes to be over when
// their routines return.
bool would_be_waited_for(int32_t thread) {
  return is_helper_thread(thread) || (abi::omp_get_num_threads() > 1 && abi::omp_in_final() == 0);
}

// The tasks in this thread's queue may be the ones that are waited for. Other threads cannot be
// relied on to take them, since waiting tasks that are handed back keep those busy.
void let_another_task_run() {
  ++suspended_waits;
  abi::__kmpc_omp_taskyield(&abi::kNowhere, abi::__kmpc_global_thread_num(&abi::kNowhere), 0);
  --suspended_waits;
}

class WaitingTask : public Continuation {
 public:
  explicit WaitingTask(std::function<bool(Duration)> is_over) : is_over_(std::move(is_over)) {}

  bool resume() override {
    if (is_over_(kTimeSlice)) {
      return true;
    }
    std::this_thread::sleep_for(kNapBetweenSlices);
    let_another_task_run();
    return false;
  }

 private:
  std::function<bool(Duration)> is_over_;
};

}  // namespace

void** continuation_slot(int32_t thread) {
  if (!abi::__kmpc_omp_has_task_team(thread) || !libomp_can_resume() ||
      !would_be_waited_for(thread)) {
    return nullptr;
  }
  void** slot = abi::__kmpc_omp_get_target_async_handle_ptr(thread);
  return slot != nullptr && *slot == nullptr ? slot : nullptr;
}

void resume(void*& slot) {
  const Visit visit(Visit::Kind::kDeferred);
  if (auto* continuation = static_cast<Continuation*>(slot); continuation->resume()) {
    delete continuation;
    slot = nullptr;
  }
}

HelperWait::HelperWait(int32_t thread)
    : granted_(waiting.fetch_add(1) < helper_thread_count() / 2 && is_helper_thread(thread) &&
               suspended_waits == 0) {
  waiting -= granted_ ? 0 : 1;
}

const void* current_task() {
  return abi::__kmpc_omp_get_target_async_handle_ptr(abi::__kmpc_global_thread_num(&abi::kNowhere));
}

void spawn_waiting_task(std::span<abi::Dependence> dependences,
                        std::function<bool(Duration)> is_over) {
  spawn_task(dependences, [is_over = std::move(is_over)] {
    const int32_t thread = abi::__kmpc_global_thread_num(&abi::kNowhere);
    const HelperWait helper_wait(thread);
    void** slot = helper_wait.granted() ? nullptr : continuation_slot(thread);
    if (slot == nullptr) {
      while (!is_over(kLongTimeSlice)) {
        let_another_task_run();
      }
    } else if (!is_over(kTimeSlice)) {
      *slot = static_cast<Continuation*>(new WaitingTask(is_over));
    }
  });
}

Status wait_among_tasks(const std::function<Result<bool>(Duration)>& is_over) {
  GANTRY_ASSIGN(const bool was_short, is_over(kShortWait));
  if (was_short || is_helper_thread()) {
    return was_short ? Status() : is_over(kForever).take_status();
  }
  Status outcome;
  abi::Dependence dependence = writing(&outcome);
  spawn_waiting_task({&dependence, 1}, [&](Duration timeout) {
    Result<bool> over = is_over(timeout);
    const bool is_done = !over.ok() || *over;
    outcome = over.take_status();
    return is_done;
  });
  await_dependences({&dependence, 1});
  return outcome;
}

}  // namespace gantry
