#include "libomptarget/tasks/barrier_delay.h"

#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"

namespace gantry {
namespace {

using Batches = std::vector<std::shared_ptr<Batch>>;

// ---- A team of one ------------------------------------------------------------------------------

// A team of one cannot put a task back in its queue. So the stand-in waits inside libomp, which
// runs other tasks meanwhile. If those are stand-ins too, they hand their batches to the first one;
// nested waits would overflow the stack.
void wait_in_libomp(const std::shared_ptr<Batch>& first) {
  struct Waiter {
    int level;
    Batches batches;
  };
  static constinit thread_local Waiter* waiter = nullptr;
  if (waiter != nullptr && waiter->level == abi::omp_get_level()) {
    waiter->batches.push_back(first);
    return;
  }
  Waiter own = {abi::omp_get_level(), {first}};
  Waiter* const outer = std::exchange(waiter, &own);
  while (!own.batches.empty()) {
    const std::shared_ptr<Batch> batch = std::move(own.batches.back());
    own.batches.pop_back();
    if (!batch->is_over()) {
      batch->fulfil_at_end(spawn_placeholder({}));
      abi::__kmpc_omp_taskwait(&abi::kNowhere, libomp_thread());
    }
  }
  waiter = outer;
}

// ---- A larger team ------------------------------------------------------------------------------

// Puts an untied task that is running back in the queue. If that is full, libomp runs the task
// again at once, and that inner call says false.
bool run_again_later(abi::Task* task) {
  static constinit thread_local abi::Task* going_back = nullptr;
  if (going_back == task) {
    return false;
  }
  // Without the yield, libomp would pick this task again at once, and the older tasks would starve.
  abi::__kmpc_omp_taskyield(&abi::kNowhere, libomp_thread(), 0);
  abi::Task* const outer = std::exchange(going_back, task);
  abi::__kmpc_omp_task(&abi::kNowhere, libomp_thread(), task);
  going_back = outer;
  return true;
}

// The batches whose stand-ins did not fit in one thread's queue. The graph's mutex guards them. The
// team cannot leave its barrier while there are any, so the nesting level is enough to identify the
// team.
struct Overflow {
  int level;
  Batches batches;
};

class OverflowTask : public LibompCallbacks {
 public:
  static void post(std::shared_ptr<Overflow> overflow) {
    const void* const token = overflow.get();
    submit_past_full_queue(
        allocate_libomp_task(0, std::make_unique<OverflowTask>(std::move(overflow))), token);
  }

  explicit OverflowTask(std::shared_ptr<Overflow> overflow) : overflow_(std::move(overflow)) {}

  void run(abi::Task* task) override {
    is_over_ = is_over_ || help_until([&] { return drop_finished(); }, kTimeSlice);
    if (!is_over_ && !run_again_later(task)) {
      post(std::move(overflow_));
    }
  }

  // If batches are left, libomp has cancelled this task, and nothing will wait for them here.
  void end() override {
    if (std::scoped_lock lock(graph_mutex()); !is_over_ && overflow_ != nullptr) {
      overflow_->batches.clear();
    }
  }

 private:
  bool drop_finished() {
    std::scoped_lock lock(graph_mutex());
    Batches& batches = overflow_->batches;
    while (!batches.empty() && batches.back()->is_over()) {
      batches.pop_back();
    }
    return batches.empty();
  }

  std::shared_ptr<Overflow> overflow_;
  bool is_over_ = false;
};

void add_to_overflow(const std::shared_ptr<Batch>& batch) {
  thread_local std::weak_ptr<Overflow> latest;
  const int level = abi::omp_get_level();
  std::shared_ptr<Overflow> overflow = latest.lock();
  if (std::scoped_lock lock(graph_mutex());
      overflow != nullptr && overflow->level == level && !overflow->batches.empty()) {
    overflow->batches.push_back(batch);
    return;
  }
  overflow = std::make_shared<Overflow>(Overflow{level, {batch}});
  latest = overflow;
  OverflowTask::post(std::move(overflow));
}

}  // namespace

void delay_barrier(const std::shared_ptr<Batch>& batch, abi::Task* stand_in) {
  if (abi::omp_get_num_threads() == 1) {
    wait_in_libomp(batch);
  } else if (!run_again_later(stand_in)) {
    add_to_overflow(batch);
  }
}

}  // namespace gantry
