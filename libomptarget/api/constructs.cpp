// What clang 19 and 22 call: registration, target regions, data constructs and mappers.
#include "libomptarget/abi/decoders.h"
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/constructs/dispatch.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/nowait/target_task.h"
#include "libomptarget/tasks/event_use.h"

namespace gantry {
namespace {

bool dispatch_nowait(int64_t device, const ConstructCall& call) {
  DeferredWork::finish();
  return TargetTask::dispatch(device, call);
}

}  // namespace

GANTRY_EXPORT void __tgt_register_lib(const abi::Descriptor* descriptor) noexcept {
  Registry::get().register_program(*descriptor);
  check_for_event_use(descriptor);
}

GANTRY_EXPORT void __tgt_unregister_lib(const abi::Descriptor* descriptor) noexcept {
  if (Registry::get().unregister_program(*descriptor)) {
    Site::forget_all();
  }
}

// A result other than zero makes the caller run the region on the host.
GANTRY_EXPORT int __tgt_target_kernel(const abi::Ident* where, int64_t device, int32_t teams,
                                      int32_t threads, const void* key,
                                      const abi::KernelArguments* arguments) noexcept {
  const Result<abi::RegionCall> region = abi::decode_region_call(teams, threads, *arguments);
  if (!region.ok()) [[unlikely]] {
    stop_program(where, region.status().message());
  }
  const ConstructCall call = {
      .kind = ConstructKind::kRegion,
      .where = where,
      .maps = region->maps,
      .nowait = region->nowait,
      .caller = __builtin_return_address(0),
      .kernel_key = key,
      .launch = region->launch,
      .takes_launch_environment = true,
  };
  const bool is_offloaded = call.nowait ? dispatch_nowait(device, call) : dispatch(device, call);
  return is_offloaded ? kRoutineSucceeded : kRoutineFailed;
}

// The nowait forms are passed four more arguments, for dependences that their task has already.
#define GANTRY_DATA_CONSTRUCT(name, kind, nowait, run)                                          \
  GANTRY_EXPORT void name(const abi::Ident* where, int64_t device, int32_t count, void** bases, \
                          void** begins, const int64_t* sizes, const int64_t* types,            \
                          const char* const* names, const abi::Mapper* mappers) noexcept {      \
    const abi::MapArrays maps = {count, bases, begins, sizes, types, names, mappers};           \
    run(device, {kind, where, maps, nowait, __builtin_return_address(0)});                      \
  }

GANTRY_DATA_CONSTRUCT(__tgt_target_data_begin_mapper, ConstructKind::kEnterData, false,
                      dispatch_data_begin)
GANTRY_DATA_CONSTRUCT(__tgt_target_data_begin_nowait_mapper, ConstructKind::kEnterData, true,
                      dispatch_nowait)
GANTRY_DATA_CONSTRUCT(__tgt_target_data_end_mapper, ConstructKind::kExitData, false,
                      dispatch_data_end)
GANTRY_DATA_CONSTRUCT(__tgt_target_data_end_nowait_mapper, ConstructKind::kExitData, true,
                      dispatch_nowait)
GANTRY_DATA_CONSTRUCT(__tgt_target_data_update_mapper, ConstructKind::kUpdate, false, dispatch)
GANTRY_DATA_CONSTRUCT(__tgt_target_data_update_nowait_mapper, ConstructKind::kUpdate, true,
                      dispatch_nowait)

// Gantry's pass over the host's code calls these two: see compiler/passes/host/defer_waits.h.
GANTRY_EXPORT void __tgt_defer_next() noexcept {
  DeferredWork::permit_next();
}

GANTRY_EXPORT void __tgt_finish_deferred() noexcept {
  DeferredWork::finish();
}

// libomp calls this for a task that has left it a handle, as none does here.
GANTRY_EXPORT void __tgt_target_nowait_query(void** /*handle*/) noexcept {}

GANTRY_EXPORT int64_t __tgt_mapper_num_components(MapItems* items) noexcept {
  return static_cast<int64_t>(items->items.size());
}

GANTRY_EXPORT void __tgt_push_mapper_component(MapItems* items, void* base, void* begin,
                                               int64_t bytes, int64_t type,
                                               const char* name) noexcept {
  items->add_component(base, begin, bytes, type, name);
}

}  // namespace gantry
