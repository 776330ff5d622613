#include "libomptarget/tasks/batch.h"

#include <unistd.h>

#include "libomptarget/tasks/barrier_delay.h"
#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"
#include "plugins-nextgen/common/queues/abandon.h"
#include "runtime/process/call_stack.h"
#include "runtime/process/runtime_entry.h"

namespace gantry {
namespace {

using Parents = std::unordered_map<const void*, Siblings>;

constinit Parents* parents = nullptr;
constinit std::atomic<size_t> parent_count = 0;
constinit std::atomic<bool> were_ever_made = false;
constinit thread_local int selective_waits = 0;
// Serial tasks are those that a thread has generated outside any parallel region.
constinit std::atomic<size_t> threads_with_serial_tasks = 0;
constinit thread_local bool has_serial_tasks = false;

// An address that identifies the current task. libomp does not free a task while it has a child, so
// no other task gets the address while a stand-in exists.
const void* current_task() {
  return abi::__kmpc_omp_get_target_async_handle_ptr(libomp_thread());
}

// libomp waits for an ending thread's tasks too, but under a lock that our workers need.
void finish_tasks_when_thread_ends() {
  struct AtEnd {
    ~AtEnd() { finish_own_tasks(); }
  };
  // The main thread's tasks may go on until the program's exit handlers have run.
  thread_local const bool is_main = gettid() == getpid();
  if (!is_main) {
    thread_local const AtEnd at_end;
  }
}

}  // namespace

bool Siblings::have_ever_existed() {
  return were_ever_made.load(std::memory_order_relaxed);
}

bool Siblings::any_exist() {
  return parent_count.load(std::memory_order_relaxed) > 0;
}

Siblings* Siblings::find() {
  if (!any_exist()) {
    return nullptr;
  }
  const auto found = parents->find(current_task());
  return found != parents->end() ? &found->second : nullptr;
}

Siblings& Siblings::find_or_add() {
  parents = parents != nullptr ? parents : new Parents;
  const void* parent = current_task();
  const auto [found, is_new] = parents->try_emplace(parent, parent);
  parent_count += is_new ? 1 : 0;
  were_ever_made.store(true, std::memory_order_relaxed);
  return found->second;
}

void forget_parents_tasks() {
  abandon(std::exchange(parents, nullptr));
  parent_count = 0;
  threads_with_serial_tasks = 0;
  has_serial_tasks = false;
}

class Batch::StandIn : public LibompCallbacks {
 public:
  StandIn(std::shared_ptr<Batch> batch, bool delays_barrier)
      : batch_(std::move(batch)), delays_barrier_(delays_barrier) {}

  void run(abi::Task* task) override {
    if (!batch_->help_for_a_while() && delays_barrier_) {
      delay_barrier(batch_, task);
    }
  }

  void end() override { batch_->fulfil_at_end(event); }

  void* event = nullptr;

 private:
  const std::shared_ptr<Batch> batch_;
  const bool delays_barrier_;
};

std::shared_ptr<Batch> Batch::add(Task& task, Siblings& siblings) {
  if (siblings.unfinished++ == 0) {
    siblings.dependences.forget_finished();
  }
  const bool is_new = siblings.current == nullptr;
  if (is_new) {
    siblings.current = std::make_shared<Batch>(siblings);
    siblings.batches.push_back(siblings.current);
    siblings.current->place_ = std::prev(siblings.batches.end());
  }
  siblings.current->change_unfinished(1);
  task.join(*siblings.current);
  return is_new ? siblings.current : nullptr;
}

void Batch::post() {
  if (abi::omp_get_level() == 0 && !std::exchange(has_serial_tasks, true)) {
    ++threads_with_serial_tasks;
    finish_tasks_when_thread_ends();
  }
  const bool delays_barrier = abi::omp_in_explicit_task() != 0;
  auto owned = std::make_unique<StandIn>(shared_from_this(), delays_barrier);
  StandIn& stand_in = *owned;
  abi::Task* task = allocate_libomp_task(abi::kTaskDetachable, std::move(owned));
  stand_in.event = detach(task);
  submit_deferred(task, this);
}

// In a team of one, a thread that runs the newest batch's stand-in is waiting for the whole batch.
// So it can stay here until the batch is over, and sleep, where libomp would spin.
bool Batch::help_for_a_while() {
  std::unique_lock lock(graph_mutex());
  const bool may_stay = siblings_ != nullptr && siblings_->current.get() == this &&
                        !siblings_->involve_host && selective_waits == 0;
  lock.unlock();
  return help_until([&] { return unfinished_ == 0; },
                    may_stay && abi::omp_get_num_threads() == 1 ? Duration::max() : kTimeSlice);
}

void Batch::fulfil_at_end(void* event) {
  ReadyTasks ready;
  {
    std::scoped_lock lock(graph_mutex());
    if (unfinished_ == 0) {
      ready.fulfil(event);
      close(ready);
    } else {
      change_urgency(1);
      events_.push_back(event);
    }
  }
  ready.run();
}

// Only a holder of the mutex writes the count, so that takes no atomic addition.
size_t Batch::change_unfinished(int change) {
  const size_t count = unfinished_.load(std::memory_order_relaxed) + change;
  unfinished_.store(count, std::memory_order_release);
  return count;
}

void Batch::note_finished(ReadyTasks& ready) {
  --siblings_->unfinished;
  // Until something waits, the batch stays open for more tasks.
  if (change_unfinished(-1) == 0 && !events_.empty()) {
    const std::shared_ptr<Batch> until_closed = shared_from_this();
    close(ready);
  }
}

void Batch::close(ReadyTasks& ready) {
  for (void* event : events_) {
    change_urgency(-1);
    ready.fulfil(event);
  }
  events_.clear();
  Siblings* const siblings = std::exchange(siblings_, nullptr);
  if (siblings == nullptr) {
    return;
  }
  if (siblings->current.get() == this) {
    siblings->current = nullptr;
  }
  siblings->batches.erase(place_);
  if (siblings->batches.empty()) {
    parents->erase(parents->find(siblings->parent));
    --parent_count;
  }
}

// The current batch of an implicit task stays, since it costs nothing and may serve many more
// tasks.
void Batch::close_finished() {
  const bool keeps_current = abi::omp_in_explicit_task() == 0;
  while (abi::omp_get_num_threads() == 1) {
    std::unique_lock lock(graph_mutex());
    const Siblings* siblings = Siblings::find();
    if (siblings == nullptr) {
      return;
    }
    const std::shared_ptr<Batch> oldest = siblings->batches.front();
    if (!oldest->is_over() || siblings->have_host_barrier ||
        (keeps_current && oldest == siblings->current)) {
      return;
    }
    lock.unlock();
    wait_in_libomp_for(writing(oldest.get()));
  }
}

SelectiveWait::SelectiveWait() {
  ++selective_waits;
}

SelectiveWait::~SelectiveWait() {
  Batch::close_finished();
  --selective_waits;
}

bool other_threads_have_tasks() {
  return threads_with_serial_tasks > (has_serial_tasks ? 1 : 0);
}

void finish_own_tasks() {
  if (!std::exchange(has_serial_tasks, false)) {
    return;
  }
  --threads_with_serial_tasks;
  if (RuntimeEntry::is_under_way() || abi::omp_get_level() > 0 || is_called_by_signal()) {
    return;
  }
  abi::__kmpc_omp_taskwait(&abi::kNowhere, libomp_thread());
  // A taskwait does not wait for the children of the thread's tasks, but a barrier does.
  if (abi::omp_in_explicit_task() == 0) {
    abi::__kmpc_barrier(&abi::kNowhere, libomp_thread());
  }
}

}  // namespace gantry
