#include "libomptarget/ordering/target_tasks.h"

#include "libomptarget/process/helper_threads.h"
#include "libomptarget/process/imports.h"
#include "libomptarget/runtime.h"
#include "support/fork_safe_mutex.h"
#include "support/log.h"

namespace gantry {
namespace {

using Routine = int32_t (*)(int32_t, abi::Task*);

constexpr std::string_view kCallsThatNeedOrder[] = {"gantry_device_record_event",
                                                    "gantry_device_wait_event"};

// It lies just before the task's shared variables.
struct Note {
  Routine routine;
  Turn turn;
  Routine destructors = nullptr;
};

// libomp orders a cancelled task after its submission too, but does not tell a race detector.
constinit std::atomic<uint64_t> submissions = 0;
constinit thread_local const Turn* running_turn = nullptr;

Note& note_of(abi::Task* task) {
  return static_cast<Note*>(task->shareds)[-1];
}

int32_t run_task(int32_t thread, abi::Task* task) {
  const Turn turn = std::exchange(note_of(task).turn, {});
  const Turn* outer = std::exchange(running_turn, &turn);
  const int32_t result = note_of(task).routine(thread, task);
  running_turn = outer;
  return result;
}

// This is all that is called of a task that has been cancelled.
int32_t destroy_task(int32_t thread, abi::Task* task) {
  std::ignore = submissions.load(std::memory_order_acquire);
  Note& note = note_of(task);
  note.turn = {};
  return note.destructors != nullptr ? note.destructors(thread, task) : 0;
}

Device* device_numbered(int64_t number) {
  Runtime& runtime = Runtime::get();
  number = number == abi::kDefaultDevice ? abi::omp_get_default_device() : number;
  const bool exists = number >= 0 && number < runtime.device_count();
  return exists ? &runtime.device(static_cast<int>(number)).device : nullptr;
}

abi::Task* allocate_task(const abi::Ident* where, int32_t thread, int32_t flags, size_t task_bytes,
                         size_t shareds_bytes, Routine routine, int64_t device) {
  abi::Task* task =
      allocate_target_task(where, thread, flags | abi::kTaskHasDestructors, task_bytes,
                           sizeof(Note) + shareds_bytes, run_task, device);
  task->shareds = new (task->shareds) Note{routine, Turn::take(device_numbered(device))} + 1;
  task->destructors = destroy_task;
  return task;
}

int32_t submit_dependent_task(const abi::Ident* where, int32_t thread, abi::Task* task,
                              int32_t count, abi::Dependence* dependences, int32_t noalias_count,
                              abi::Dependence* noalias) {
  std::vector<abi::Dependence> extended;
  if (task->routine == run_task) {
    Note& note = note_of(task);
    if (task->destructors != destroy_task) {
      note.destructors = std::exchange(task->destructors, destroy_task);
    }
    note.turn.hold_back(extended);
    submissions.fetch_add(1, std::memory_order_release);
  }
  if (!extended.empty()) {
    extended.insert(extended.end(), dependences, dependences + count);
    count = static_cast<int32_t>(extended.size());
    dependences = extended.data();
  }
  return abi::__kmpc_omp_task_with_deps(where, thread, task, count, dependences, noalias_count,
                                        noalias);
}

int32_t submit_task(const abi::Ident* where, int32_t thread, abi::Task* task) {
  return task->routine == run_task
             ? submit_dependent_task(where, thread, task, 0, nullptr, 0, nullptr)
             : abi::__kmpc_omp_task(where, thread, task);
}

class TaskSources {
 public:
  static TaskSources& get() {
    static auto* const instance = new TaskSources;
    return *instance;
  }

  void add(const void* address) {
    // The first look takes in all that was loaded with the program.
    const bool is_needed = has_looked_.exchange(true)
                               ? object_imports(as_address(address), kCallsThatNeedOrder)
                               : any_client_imports(kCallsThatNeedOrder);
    std::scoped_lock lock(mutex_);
    unbound_.push_back(address);
    if (is_needed || Turn::is_order_kept()) {
      // A source that was there before may have generated tasks.
      has_missed_tasks_ = has_missed_tasks_ || unbound_.size() > 1;
      bind_all();
    }
  }

  void remove(const void* address) {
    std::scoped_lock lock(mutex_);
    std::erase(unbound_, address);
  }

  // Whether there may be tasks that have no turn, and that nobody has been told of.
  bool start() {
    std::scoped_lock lock(mutex_);
    const bool missed = std::exchange(has_missed_tasks_, false) || !unbound_.empty();
    bind_all();
    return missed;
  }

 private:
  void bind_all() {
    const Replacement replacements[] = {
        {"__kmpc_omp_task", reinterpret_cast<void*>(submit_task)},
        {"__kmpc_omp_task_with_deps", reinterpret_cast<void*>(submit_dependent_task)},
        {"__kmpc_omp_target_task_alloc", reinterpret_cast<void*>(allocate_task)},
    };
    Turn::keep_order();
    std::erase_if(unbound_, [&](const void* address) {
      const Status bound = rebind_imports(as_address(address), replacements);
      if (!bound.ok()) {
        log(GANTRY_LOG_INFO, "events wait for nowait constructs on the host: {}", bound.message());
      }
      return bound.ok();
    });
  }

  std::atomic<bool> has_looked_ = false;
  ForkSafeMutex mutex_;
  std::vector<const void*> unbound_;
  bool has_missed_tasks_ = false;
};

}  // namespace

void add_task_source(const void* address) {
  TaskSources::get().add(address);
}

void remove_task_source(const void* address) {
  TaskSources::get().remove(address);
}

void require_work_order() {
  if (TaskSources::get().start()) {
    abi::__kmpc_omp_taskwait(&abi::kNowhere, abi::__kmpc_global_thread_num(&abi::kNowhere));
  }
}

Turn claim_turn(Device& device) {
  const bool is_in_task = running_turn != nullptr && running_turn->is_on(device);
  return is_in_task ? *running_turn : Turn::take(&device);
}

}  // namespace gantry
