// The interop construct. Each form acts as an empty task that carries its dependences. The task
// follows what the application has put on the stream, and precedes what it puts there afterwards.
#include "libomptarget/abi/source_names.h"
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/dispatch.h"
#include "libomptarget/constructs/interop.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/tasks/host_work.h"
#include "libomptarget/tasks/libomp_tasks.h"
#include "runtime/process/runtime_entry.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

// An object lives until it is destroyed and no deferred `use` still needs it.
class Objects {
 public:
  std::shared_ptr<Interop> create(TargetDevice& target, uintptr_t preferences) {
    auto object = std::make_shared<Interop>(
        target, ForeignRuntime::choose(preferences, target.device.handle()));
    std::scoped_lock lock(mutex_);
    return live_.emplace(object.get(), object).first->second;
  }

  // Null for omp_interop_none.
  std::shared_ptr<Interop> find(const abi::Ident* where, Interop* object, bool destroy) {
    if (object == nullptr) {
      return nullptr;
    }
    std::scoped_lock lock(mutex_);
    auto found = live_.find(object);
    if (found == live_.end()) {
      stop_program(where, "the interop object was never initialised, or has been destroyed");
    }
    if (!destroy) {
      return found->second;
    }
    object->close();
    return live_.extract(found).mapped();
  }

 private:
  ForkSafeMutex mutex_;
  std::map<Interop*, std::shared_ptr<Interop>> live_;
};

Objects& objects() {
  static auto* const instance = new Objects;
  return *instance;
}

template <class T>
T value_or_stop(const abi::Ident* where, const Interop& object, Result<T> result) {
  if (!result.ok()) {
    stop_program(where,
                 result.status().within("interop on " + object.device().describe()).message());
  }
  return std::move(*result);
}

// The object is null if the construct has none, or runs on the host.
void act_as_task(const abi::Ident* where, const std::shared_ptr<Interop>& object, Dependences given,
                 bool nowait) {
  const RuntimeEntry entry;
  if (object == nullptr) {
    return nowait ? spawn_task(given, [] { return true; }, [] {}) : await_dependences(given);
  }
  // The tasks of one object follow each other anyway, which may as well be a dependence.
  std::vector<abi::Dependence> dependences(given.begin(), given.end());
  dependences.push_back(writing(object.get()));

  // Native work that comes next follows the dependences. If its queue cannot wait, the host does.
  const bool may_start_late = nowait && !given.empty() && object->takes_native_work();
  const bool blocks_stream = may_start_late && object->can_block();
  if (!nowait) {
    await_dependences(dependences);
  } else if (may_start_late && !blocks_stream) {
    await_dependences(given);
  }
  const Interop::Step step = value_or_stop(where, *object, object->begin_step(blocks_stream));
  auto is_due = [where, object, step](Duration timeout) {
    return step.earlier_work == nullptr ||
           value_or_stop(where, *object, step.earlier_work->wait(timeout));
  };
  auto finish = [object = object, step = step]() mutable {
    const RuntimeEntry on_any_thread;
    // These may be the last references, and dropping them calls the plugin.
    std::exchange(object, nullptr)->finish_step(std::exchange(step, {}));
  };
  if (nowait) {
    spawn_waiting_task(dependences, is_due, finish);
  } else {
    is_due(Queue::kForever);
    finish();
  }
}

std::shared_ptr<Interop> create(const abi::Ident* where, int64_t device, uintptr_t preferences) {
  const RuntimeEntry entry;
  TargetDevice* target = choose_device({.where = where}, device);
  return target != nullptr ? objects().create(*target, preferences) : nullptr;
}

}  // namespace

GANTRY_EXPORT void __tgt_interop_init(const abi::Ident* where, int32_t /*thread*/, Interop** object,
                                      int32_t /*type*/, int32_t device, int32_t count,
                                      abi::Dependence* dependences, int32_t nowait) noexcept {
  const std::shared_ptr<Interop> created = create(where, device, as_address(*object));
  act_as_task(where, created, Dependences(dependences, count), nowait != 0);
  *object = created.get();
}

GANTRY_EXPORT void __tgt_interop_use(const abi::Ident* where, int32_t /*thread*/, Interop** object,
                                     int32_t /*device*/, int32_t count,
                                     abi::Dependence* dependences, int32_t nowait) noexcept {
  act_as_task(where, objects().find(where, *object, false), Dependences(dependences, count),
              nowait != 0);
}

GANTRY_EXPORT void __tgt_interop_destroy(const abi::Ident* where, int32_t /*thread*/,
                                         Interop** object, int32_t /*device*/, int32_t count,
                                         abi::Dependence* dependences, int32_t nowait) noexcept {
  act_as_task(where, objects().find(where, *object, true), Dependences(dependences, count),
              nowait != 0);
  *object = nullptr;
}

}  // namespace gantry
