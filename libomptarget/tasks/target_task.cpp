#include "libomptarget/tasks/target_task.h"

#include <map>

#include "libomptarget/observers/observers.h"
#include "libomptarget/process/runtime_entry.h"
#include "libomptarget/process/stop_program.h"
#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/interception.h"
#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"
#include "libomptarget/tasks/workers.h"
#include "support/loader.h"

namespace gantry {
namespace {

using Knowledge = TargetTask::Knowledge;

// As libomp aligns a task, which the compiler relies on for its private variables.
constexpr size_t kRecordAlignment = 64;

// The task whose routine the thread is running, until that calls us.
constinit thread_local TargetTask* running = nullptr;

// For each device, since the first run is also what loads the image there. No entry is removed.
struct Routines {
  ForkSafeMutex mutex;
  std::map<std::pair<abi::TaskRoutine, const TargetDevice*>, std::atomic<Knowledge>> known;
};

Routines& routines() {
  static auto* const instance = new Routines;
  return *instance;
}

std::atomic<Knowledge>& knowledge_of(abi::TaskRoutine routine, const TargetDevice* target) {
  std::scoped_lock lock(routines().mutex);
  return routines().known[{routine, target}];
}

// Null for the host, and for a number that the construct will report as invalid.
TargetDevice* device_numbered(int64_t number) {
  Runtime& runtime = Runtime::get();
  const bool exists = number >= 0 && number < runtime.device_count();
  return exists ? &runtime.device(static_cast<int>(number)) : nullptr;
}

// It lies just before the record.
TargetTask*& owner_of(abi::Task* record) {
  return reinterpret_cast<TargetTask**>(record)[-1];
}

// A mapper reads the program's data, which a predecessor may have yet to write.
bool has_mappers(const abi::MapArrays& maps) {
  return maps.mappers != nullptr &&
         std::any_of(maps.mappers, maps.mappers + maps.count, std::identity());
}

}  // namespace

TargetTask::TargetTask(const Request& request, TargetDevice* target, int default_device,
                       std::atomic<Knowledge>& knowledge)
    : DeviceTask(target),
      request_(request),
      default_device_(default_device),
      knowledge_(knowledge),
      encountering_task_(current_ompt_task()),
      memory_(std::make_unique_for_overwrite<std::byte[]>(
          2 * kRecordAlignment + align_up(request.task_bytes, sizeof(void*)) +
          request.shareds_bytes)),
      record_(static_cast<abi::Task*>(
          as_pointer(align_up(as_address(memory_.get()) + sizeof(void*), kRecordAlignment)))) {
  owner_of(record_) = this;
  record_->shareds = as_pointer(as_address(record_) + align_up(request.task_bytes, sizeof(void*)));
  record_->routine = never_called;
  record_->part = 0;
}

int32_t TargetTask::never_called(int32_t /*thread*/, abi::Task* /*record*/) {
  stop_program(nullptr,
               "a nowait construct was handed to libomp in a way that Gantry does not know");
}

abi::Task* TargetTask::allocate(const Request& request) {
  // A routine that generates tasks is a region's own code, and no later call is its construct.
  running = nullptr;
  const RuntimeEntry entry;
  if (!can_defer()) {
    return nullptr;
  }
  const int default_device = abi::omp_get_default_device();
  TargetDevice* target =
      device_numbered(request.device == abi::kDefaultDevice ? default_device : request.device);
  std::atomic<Knowledge>& knowledge = knowledge_of(request.routine, target);
  if (knowledge == Knowledge::kNone) {
    // A worker could not load the image while a library's constructor waits for it.
    if (find_loader_among_callers() == LoaderAmongCallers::kYes) {
      return nullptr;
    }
    Knowledge none = Knowledge::kNone;
    knowledge.compare_exchange_strong(none, Knowledge::kMet);
  }
  auto task = std::make_shared<TargetTask>(request, target, default_device, knowledge);
  task->until_submitted_ = task;
  return task->record_;
}

void TargetTask::submit(abi::Task* record, Dependences dependences) {
  generate(std::exchange(owner_of(record)->until_submitted_, nullptr), dependences,
           OrderToken::is_order_kept());
}

void TargetTask::forget_routines() {
  std::scoped_lock lock(routines().mutex);
  for (auto& [key, knowledge] : routines().known) {
    knowledge = Knowledge::kNone;
  }
}

void TargetTask::start(ReadyTasks& ready) {
  if (!token_.is_clear()) {
    when([token = token_] { return token.is_clear(); },
         [task = shared_from_this()](ReadyTasks& then) { then.add(task); });
    return;
  }
  if (!construct_ && knowledge_ == Knowledge::kOnlyCallsUs && !is_cancelled()) {
    runs_early_ = true;
    run_routine();
  }
  if (construct_) {
    queue(ready);
  } else if (!wait_for_predecessors()) {
    run_on_worker([this, kept = shared_from_this()](ReadyTasks& then) { run_as_worker(then); });
  }
}

void TargetTask::run_routine() {
  running = this;
  request_.routine(libomp_thread(), record_);
  running = nullptr;
}

void TargetTask::run_as_worker(ReadyTasks& ready) {
  abi::omp_set_default_device(default_device_);
  if (!is_cancelled()) {
    run_routine();
  }
  if (construct_) {
    queue(ready);
    return;
  }
  finish_own_tasks();
  if ((request_.flags & abi::kTaskHasDestructors) != 0) {
    record_->destructors(libomp_thread(), record_);
  }
  end(ready);
}

bool TargetTask::dispatch(int64_t device, const ConstructCall& call) {
  TargetTask* task = std::exchange(running, nullptr);
  return task != nullptr ? task->take_call(device, call) : gantry::dispatch(device, call);
}

bool TargetTask::take_call(int64_t device, ConstructCall call) {
  const RuntimeEntry entry;
  call.encountering_task = encountering_task_;
  call.encounter = encounter_;
  TargetDevice* target = choose_device(call, runs_early_ ? target_->number() : device);
  if (target == nullptr) {
    return false;
  }
  await_events(token_, call.where, *target);
  ConstructLease construct = prepare_construct(*target, call);
  if (!construct) {
    return false;
  }
  // Destructors are the program's own code, for which only a worker has time.
  if (runs_early_ ||
      (can_queue_on(target) && target == target_ && device == request_.device &&
       !has_mappers(call.maps) && (request_.flags & abi::kTaskHasDestructors) == 0)) {
    knowledge_.store(Knowledge::kOnlyCallsUs, std::memory_order_release);
    construct_ = std::move(construct);
  } else {
    run_to_end(*target, *construct);
  }
  return true;
}

}  // namespace gantry
