// The interop construct. Each form acts as an empty task that carries its dependences, and that
// lasts until the application's queue is idle.
#include "libomptarget/api/export.h"
#include "libomptarget/dispatch.h"
#include "libomptarget/exit_gate.h"
#include "libomptarget/host_tasks.h"
#include "libomptarget/interop.h"
#include "libomptarget/report.h"
#include "support/fork_safe_mutex.h"

namespace gantry {
namespace {

using Dependences = std::span<abi::Dependence>;

// The records of the OpenMP 6.0 forms.
struct Context {
  uint32_t version;
  uint32_t flags;
  int32_t thread;
};
constexpr uint32_t kContextImplicit = 0x1;
constexpr uint32_t kContextNowait = 0x2;

struct DependencePack {
  int32_t count;
  int32_t noalias_count;
  abi::Dependence* list;
  abi::Dependence* noalias_list;
};

// An object lives until it is destroyed and no deferred `use` still needs it.
class Objects {
 public:
  Interop* create(TargetDevice& target) {
    auto object = std::make_shared<Interop>(target);
    std::scoped_lock lock(mutex_);
    return live_.emplace(object.get(), object).first->first;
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
    return destroy ? live_.extract(found).mapped() : found->second;
  }

 private:
  ForkSafeMutex mutex_;
  std::map<Interop*, std::shared_ptr<Interop>> live_;
};

Objects& objects() {
  static auto* const instance = new Objects;
  return *instance;
}

void act_as_task(const abi::Ident* where, std::shared_ptr<Interop> object, Dependences dependences,
                 bool nowait) {
  const Visit visit;
  auto work = [where, object = std::move(object)] {
    if (Status idle = object != nullptr ? object->synchronize() : Status(); !idle.ok()) {
      stop_program(where, idle.within("interop on " + object->device().describe()).message());
    }
  };
  if (nowait) {
    spawn_task(dependences, std::move(work));
  } else {
    await_dependences(dependences);
    work();
  }
}

Interop* create(const abi::Ident* where, int64_t device) {
  const Visit visit;
  TargetDevice* target = choose_device(where, device);
  return target != nullptr ? objects().create(*target) : nullptr;
}

void act_as_task(const abi::Ident* where, std::shared_ptr<Interop> object, const Context& context,
                 const DependencePack* pack) {
  std::vector<abi::Dependence> dependences;
  if (pack != nullptr) {
    dependences.assign(pack->list, pack->list + pack->count);
    dependences.insert(dependences.end(), pack->noalias_list,
                       pack->noalias_list + pack->noalias_count);
  }
  act_as_task(where, std::move(object), dependences, (context.flags & kContextNowait) != 0);
}

// The objects that a `dispatch` construct asks for are the runtime's: one a thread and device.
struct ImplicitObjects {
  ForkSafeMutex mutex;
  std::map<std::pair<int32_t, TargetDevice*>, Interop*> by_owner;
};

ImplicitObjects& implicit_objects() {
  static auto* const instance = new ImplicitObjects;
  return *instance;
}

}  // namespace

GANTRY_EXPORT void __tgt_interop_init(const abi::Ident* where, int32_t /*thread*/, Interop** object,
                                      int32_t /*type*/, int32_t device, int32_t count,
                                      abi::Dependence* dependences, int32_t nowait) noexcept {
  act_as_task(where, nullptr, Dependences(dependences, count), nowait != 0);
  *object = create(where, device);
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

// A device has one foreign runtime, so preferences change nothing.
GANTRY_EXPORT Interop* __tgt_interop_get(const abi::Ident* where, int32_t /*type*/, int64_t device,
                                         int32_t /*preference_count*/, const void* /*preferences*/,
                                         const Context* context,
                                         const DependencePack* pack) noexcept {
  act_as_task(where, nullptr, *context, pack);
  if ((context->flags & kContextImplicit) == 0) {
    return create(where, device);
  }
  TargetDevice* target = choose_device(where, device);
  if (target == nullptr) {
    return nullptr;
  }
  std::unique_lock lock(implicit_objects().mutex);
  Interop*& object = implicit_objects().by_owner[{context->thread, target}];
  lock.unlock();
  // No other thread reads this one's objects.
  if (object == nullptr) {
    object = objects().create(*target);
  }
  return object;
}

GANTRY_EXPORT int __tgt_interop_use60(const abi::Ident* where, Interop* object,
                                      const Context* context, const DependencePack* pack) noexcept {
  act_as_task(where, objects().find(where, object, false), *context, pack);
  return object != nullptr ? kRoutineSucceeded : kRoutineFailed;
}

GANTRY_EXPORT int __tgt_interop_release(const abi::Ident* where, Interop* object,
                                        const Context* context,
                                        const DependencePack* pack) noexcept {
  const bool destroy = (context->flags & kContextImplicit) == 0;
  act_as_task(where, objects().find(where, object, destroy), *context, pack);
  return object != nullptr ? kRoutineSucceeded : kRoutineFailed;
}

// Newer versions of libomp call this at a taskwait or a barrier.
GANTRY_EXPORT void __tgt_target_sync(const abi::Ident* where, int32_t thread, void* /*task*/,
                                     void* /*event*/) noexcept {
  std::vector<Interop*> owned;
  {
    std::scoped_lock lock(implicit_objects().mutex);
    for (const auto& [owner, object] : implicit_objects().by_owner) {
      if (owner.first == thread) {
        owned.push_back(object);
      }
    }
  }
  for (Interop* object : owned) {
    act_as_task(where, objects().find(where, object, false), {}, false);
  }
}

}  // namespace gantry
