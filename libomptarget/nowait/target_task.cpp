#include "libomptarget/nowait/target_task.h"

#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/nowait/record_guard.h"
#include "libomptarget/ompt/ompt.h"
#include "libomptarget/tasks/batch.h"
#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"
#include "libomptarget/tasks/workers.h"
#include "runtime/process/runtime_entry.h"
#include "support/system/loader.h"

namespace gantry {
namespace {

using Knowledge = Site::Knowledge;

// As libomp aligns a task, which the compiler relies on for its private variables.
constexpr size_t kRecordAlignment = 64;

// The task whose routine the thread is running, until that calls us.
constinit thread_local TargetTask* running = nullptr;

// A worker cannot load an image while a library's constructor has the loader's lock and waits for
// that worker. So a site's first run is left to libomp if the loader is among the callers.
bool may_go_to_worker(Site& site) {
  Knowledge knowledge = site.knowledge;
  if (knowledge != Knowledge::kNone) {
    return true;
  }
  if (find_loader_among_callers() == LoaderAmongCallers::kYes) {
    return false;
  }
  site.knowledge.compare_exchange_strong(knowledge, Knowledge::kMet);
  return true;
}

// Null for the host, and for a number that the construct will report as invalid.
TargetDevice* device_numbered(int64_t number) {
  Registry& registry = Registry::get();
  const bool exists = number >= 0 && number < registry.device_count();
  return exists ? &registry.device(static_cast<int>(number)) : nullptr;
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

// Runs the routine on a thread of the program's, as an ordinary task would.
class TargetTask::LibompTask : public LibompCallbacks {
 public:
  explicit LibompTask(std::shared_ptr<TargetTask> task) : task_(std::move(task)) {}

  void run(abi::Task* /*task*/) override { task_->run_routine(); }
  void end() override { task_->run_destructors(); }

 private:
  const std::shared_ptr<TargetTask> task_;
};

// The memory holds the shared variables, the owner, the record and its guard, in that order.
TargetTask::TargetTask(const Request& request, TargetDevice* target, int default_device, Site& site)
    : DeviceTask(target),
      request_(request),
      default_device_(default_device),
      site_(site),
      places_(site.places()),
      is_left_to_libomp_(!can_defer() || !may_go_to_worker(site)),
      encountering_task_(current_ompt_task()),
      memory_(std::make_unique<std::byte[]>(request.shareds_bytes + sizeof(void*) +
                                            kRecordAlignment + guarded_bytes(request.task_bytes))),
      record_(static_cast<abi::Task*>(as_pointer(align_up(
          as_address(memory_.get()) + request.shareds_bytes + sizeof(void*), kRecordAlignment)))) {
  owner_of(record_) = this;
  record_->shareds = memory_.get();
  record_->routine = never_called;
}

int32_t TargetTask::never_called(int32_t /*thread*/, abi::Task* /*record*/) {
  stop_program(nullptr,
               "a nowait construct was handed to libomp in a way that Gantry does not know");
}

abi::Task* TargetTask::allocate(const Request& request) {
  // A routine that generates tasks is a region's own code, and no later call is its construct.
  running = nullptr;
  const RuntimeEntry entry;
  const int default_device = abi::omp_get_default_device();
  TargetDevice* target =
      device_numbered(request.device == abi::kDefaultDevice ? default_device : request.device);
  auto task = std::make_shared<TargetTask>(request, target, default_device,
                                           Site::of({request.routine, target}));
  TargetTask& made = *task;
  made.until_submitted_ = std::move(task);
  return guard_record(made.record_, request.task_bytes);
}

void TargetTask::submit(abi::Task* record, DependenceTable::DependenceList dependences) {
  TargetTask& task = *owner_of(record);
  const std::shared_ptr<Task> owned = std::move(task.until_submitted_);
  task.save_values();
  const abi::Dependence on_this_task = writing(&owned);
  const bool is_awaited = task.lends_memory_to_device();
  if (is_awaited) {
    dependences.push_back(on_this_task);
  }
  if (task.is_left_to_libomp_) {
    before_host_task(dependences);
    auto callbacks = std::make_unique<LibompTask>(std::static_pointer_cast<TargetTask>(owned));
    submit_to_libomp(allocate_libomp_task(abi::kTaskTied, std::move(callbacks)), dependences);
  } else {
    generate(owned, dependences, OrderToken::is_order_kept());
  }
  if (is_awaited) {
    await_dependences({&on_this_task, 1});
  }
}

SavedValues::Record TargetTask::words() const {
  return {reinterpret_cast<const uintptr_t*>(record_),
          divide_up(request_.task_bytes, sizeof(uintptr_t))};
}

void TargetTask::save_values() {
  places_ != nullptr ? saved_.save(words(), *places_) : saved_.save_candidates(words());
}

void TargetTask::learn_places(const abi::MapArrays& maps) {
  if (places_ == nullptr) {
    places_ = site_.learn(SavedValues::find(words(), maps));
  }
}

// A firstprivate object with a destructor may own memory, such as a vector's elements. The kernel
// copies from that memory if it can reach it, so the original must not change until then.
bool TargetTask::lends_memory_to_device() const {
  return (request_.flags & abi::kTaskHasDestructors) != 0 && target_ != nullptr &&
         target_->data.uses_host_memory();
}

void TargetTask::start(ReadyTasks& ready) {
  if (!token_.is_clear()) {
    when([token = token_] { return token.is_clear(); },
         [task = shared_from_this()](ReadyTasks& then) { then.add(task); });
    return;
  }
  const RuntimeEntry entry;
  if (!construct_ && site_.knowledge == Knowledge::kOnlyCallsUs && !is_cancelled()) {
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
  // If it has not called us, it is the host's version of the region.
  learn_places({});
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
  run_destructors();
  end(ready);
}

void TargetTask::run_destructors() {
  if ((request_.flags & abi::kTaskHasDestructors) != 0) {
    record_->destructors(libomp_thread(), record_);
  }
}

bool TargetTask::dispatch(int64_t device, const ConstructCall& call) {
  TargetTask* task = std::exchange(running, nullptr);
  return task != nullptr ? task->take_call(device, call) : gantry::dispatch(device, call);
}

bool TargetTask::take_call(int64_t device, ConstructCall call) {
  const RuntimeEntry entry;
  call.encountering_task = encountering_task_;
  call.encounter = encounter_;
  learn_places(call.maps);
  TargetDevice* target = choose_device(call, runs_early_ ? target_->number() : device);
  if (target == nullptr) {
    return false;
  }
  if (const Status found = saved_.substitute(words(), call.maps); !found.ok()) {
    stop_program(call.where, found.message());
  }
  await_events(token_, call.where, *target);
  ConstructLease construct = prepare_construct(*target, call);
  if (!construct) {
    return false;
  }
  // From now on, the thread that meets this construct may queue it, unless that could run the
  // program's own code: a mapper or a destructor, which could take any time.
  if (runs_early_ || (!is_left_to_libomp_ && can_queue_on(target) && target == target_ &&
                      device == request_.device && !has_mappers(call.maps) &&
                      (request_.flags & abi::kTaskHasDestructors) == 0)) {
    site_.knowledge.store(Knowledge::kOnlyCallsUs, std::memory_order_release);
    construct_ = std::move(construct);
  } else {
    run_to_end(*target, *construct);
  }
  return true;
}

}  // namespace gantry
