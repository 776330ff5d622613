#include "libomptarget/tasks/generation.h"

#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"
#include "runtime/process/exit.h"

namespace gantry {
namespace {

using DependenceList = DependenceTable::DependenceList;

class Trigger : public LibompCallbacks {
 public:
  explicit Trigger(std::shared_ptr<Task> task) : task_(std::move(task)) {}

  void run(abi::Task* /*task*/) override { was_run_ = true; }
  void end() override {
    if (!was_run_) {
      task_->cancel();
    }
    ReadyTasks ready;
    task_->unblock(ready);
    ready.run();
  }

 private:
  const std::shared_ptr<Task> task_;
  bool was_run_ = false;
};

// It has no work of its own, and only tells a thread or libomp that its predecessors have finished.
class Signal : public Task {
 public:
  void* event = nullptr;
  std::atomic<bool> is_raised = false;

 private:
  void start(ReadyTasks& ready) override {
    if (event != nullptr) {
      ready.fulfil(event);
    }
    is_raised = true;
    finish(ready);
  }
};

void release(Task& task) {
  ReadyTasks ready;
  task.unblock(ready);
  ready.run();
}

// libomp has a task on omp_all_memory wait for the stand-ins so far, so no task that comes after it
// may be in their batches.
bool end_batch_at_all_memory(Siblings& siblings, Dependences dependences) {
  const bool ends = DependenceTable::names_all_memory(dependences);
  if (ends) {
    siblings.current = nullptr;
  }
  return ends;
}

bool current_task_has_ours() {
  std::scoped_lock lock(graph_mutex());
  return Siblings::find() != nullptr;
}

// Works round a fault of libomp's in a team of one. There it counts a task only if the task has an
// unfinished sibling, and it checks that again when the task ends. If the sibling has finished in
// between, the count is never lowered. That can happen to a taskloop's tasks, and to a task that
// waits for a sibling. So this waits until no sibling is left.
void finish_siblings_in_team_of_one() {
  if (Siblings::have_ever_existed() && abi::omp_get_num_threads() == 1) {
    wait_in_libomp_for({0, 1, abi::kDependOnAllMemory});
  }
}

constinit std::atomic<bool> is_deferring_allowed = false;

}  // namespace

void allow_deferring() {
  is_deferring_allowed = true;
}

// Once the exit has closed the runtime, our own threads are blocked too, and would finish no task.
bool can_defer() {
  return is_deferring_allowed && exit_phase() == ExitPhase::kRunning && abi::omp_in_final() == 0;
}

void generate(const std::shared_ptr<Task>& task, Dependences dependences, bool may_await_host) {
  // Only libomp knows what has been cancelled, so then it is asked just before each task starts.
  static const bool may_be_cancelled = abi::omp_get_cancellation() != 0;
  if (may_be_cancelled) {
    before_host_task(dependences);
  }
  // Making a thread known to libomp takes its locks, which must not be done under ours.
  libomp_thread();

  std::unique_lock lock(graph_mutex());
  Siblings& siblings = Siblings::find_or_add();
  end_batch_at_all_memory(siblings, dependences);
  const std::shared_ptr<Batch> new_batch = Batch::add(*task, siblings);
  DependenceList for_host = siblings.dependences.add(task, dependences);
  siblings.involve_host |= may_await_host;
  if (may_be_cancelled) {
    for_host.assign(dependences.begin(), dependences.end());
  }
  if (may_be_cancelled || !for_host.empty()) {
    task->block();
    lock.unlock();
    // libomp scribbles on the list.
    DependenceList scratch = for_host;
    // It is never detached, but libomp counts such a task in any team.
    constexpr int32_t kFlags = abi::kTaskTied | abi::kTaskRunsAtOnce | abi::kTaskDetachable;
    submit_to_libomp(allocate_libomp_task(kFlags, std::make_unique<Trigger>(task)), scratch);
    lock.lock();
    if (task->is_blocked_once()) {
      siblings.dependences.note_no_host_task(for_host);
    } else {
      siblings.involve_host = true;
    }
  }
  ReadyTasks ready;
  task->unblock_locked(ready);
  lock.unlock();

  ready.run();
  if (new_batch != nullptr) {
    new_batch->post();
  }
}

void before_host_task(Dependences dependences) {
  if (!Siblings::have_ever_existed()) {
    return;
  }
  if (DependenceTable::names_all_memory(dependences) && !current_task_has_ours()) {
    finish_siblings_in_team_of_one();
  }
  if (!Siblings::any_exist()) {
    return;
  }
  std::vector<std::pair<abi::Dependence, std::shared_ptr<Signal>>> signals;
  if (std::scoped_lock lock(graph_mutex()); Siblings* siblings = Siblings::find()) {
    siblings->have_host_barrier |= end_batch_at_all_memory(*siblings, dependences);
    for (const auto& [dependence, tasks] : siblings->dependences.add_host_task(dependences)) {
      auto signal = std::make_shared<Signal>();
      for (const std::shared_ptr<Task>& task : tasks) {
        signal->follow(task);
      }
      signals.emplace_back(dependence, std::move(signal));
      siblings->involve_host = true;
    }
  }
  for (auto& [dependence, signal] : signals) {
    signal->event = spawn_placeholder({&dependence, 1});
    release(*signal);
  }
}

void before_taskloop() {
  finish_siblings_in_team_of_one();
}

void before_taskgroup() {
  if (!Siblings::any_exist()) {
    return;
  }
  // libomp counts a stand-in in the taskgroup that it was made in.
  if (std::scoped_lock lock(graph_mutex()); Siblings* siblings = Siblings::find()) {
    siblings->current = nullptr;
  }
}

void before_wait(Dependences dependences) {
  std::unique_lock lock(graph_mutex());
  const Siblings* siblings = Siblings::find();
  if (siblings == nullptr || siblings->unfinished == 0) {
    return;
  }
  if (siblings->involve_host) {
    lock.unlock();
    before_host_task(dependences);
    return;
  }
  const auto signal = std::make_shared<Signal>();
  siblings->dependences.add_waiter(*signal, dependences);
  lock.unlock();
  release(*signal);
  // The wait is a scheduling point, and the rest of the team may all be at one like it.
  auto is_over = [&] {
    if (!signal->is_raised) {
      abi::__kmpc_omp_taskyield(&abi::kNowhere, libomp_thread(), 0);
    }
    return signal->is_raised.load();
  };
  help_until(is_over, Duration::max());
}

void await_dependences(Dependences dependences) {
  if (dependences.empty()) {
    return;
  }
  const int32_t thread = libomp_thread();
  const SelectiveWait selective;
  before_wait(dependences);
  DependenceList scratch(dependences.begin(), dependences.end());
  abi::__kmpc_omp_wait_deps(&abi::kNowhere, thread, static_cast<int32_t>(scratch.size()),
                            scratch.data(), 0, nullptr);
}

}  // namespace gantry
