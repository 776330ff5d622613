// The entry points of older compilers and of LLVM's own tools.
//
// A nowait form has the same leading arguments as its plain twin, and finishing before it returns
// is always correct, so it is an alias.
#include "libomptarget/abi/source_names.h"
#include "libomptarget/api/constructs.h"
#include "libomptarget/constructs/dispatch.h"

#define GANTRY_ALIAS(name, twin) GANTRY_EXPORT [[gnu::alias(#twin)]] decltype(twin) name

namespace gantry {
namespace {

// For this thread's next launch.
constinit thread_local uint64_t pushed_trip_count = 0;

}  // namespace

GANTRY_EXPORT void __kmpc_push_target_tripcount(int64_t /*device*/, uint64_t count) noexcept {
  pushed_trip_count = count;
}

GANTRY_EXPORT void __kmpc_push_target_tripcount_mapper(const abi::Ident* /*where*/,
                                                       int64_t /*device*/,
                                                       uint64_t count) noexcept {
  pushed_trip_count = count;
}

GANTRY_EXPORT int __tgt_target_teams_mapper(const abi::Ident* where, int64_t device,
                                            const void* key, int32_t count, void** bases,
                                            void** begins, const int64_t* sizes,
                                            const int64_t* types, const char* const* names,
                                            const abi::Mapper* mappers, int32_t teams,
                                            int32_t threads) noexcept {
  const abi::KernelArguments arguments = {
      1, count, bases, begins, sizes, types, names, mappers, std::exchange(pushed_trip_count, 0)};
  return __tgt_target_kernel(where, device, teams, threads, key, &arguments);
}

GANTRY_EXPORT int __tgt_target_mapper(const abi::Ident* where, int64_t device, const void* key,
                                      int32_t count, void** bases, void** begins,
                                      const int64_t* sizes, const int64_t* types,
                                      const char* const* names,
                                      const abi::Mapper* mappers) noexcept {
  return __tgt_target_teams_mapper(where, device, key, count, bases, begins, sizes, types, names,
                                   mappers, -1, 0);
}

GANTRY_EXPORT int __tgt_target_teams(int64_t device, const void* key, int32_t count, void** bases,
                                     void** begins, const int64_t* sizes, const int64_t* types,
                                     int32_t teams, int32_t threads) noexcept {
  return __tgt_target_teams_mapper(nullptr, device, key, count, bases, begins, sizes, types,
                                   nullptr, nullptr, teams, threads);
}

GANTRY_EXPORT int __tgt_target(int64_t device, const void* key, int32_t count, void** bases,
                               void** begins, const int64_t* sizes, const int64_t* types) noexcept {
  return __tgt_target_teams(device, key, count, bases, begins, sizes, types, -1, 0);
}

GANTRY_EXPORT int __tgt_target_kernel_nowait(const abi::Ident* where, int64_t device, int32_t teams,
                                             int32_t threads, const void* key,
                                             const abi::KernelArguments* arguments) noexcept {
  return __tgt_target_kernel(where, device, teams, threads, key, arguments);
}

#define GANTRY_OLD_DATA_CONSTRUCT(name, kind)                                         \
  GANTRY_EXPORT void name(int64_t device, int32_t count, void** bases, void** begins, \
                          const int64_t* sizes, const int64_t* types) noexcept {      \
    dispatch(device, {kind, nullptr, {count, bases, begins, sizes, types}});          \
  }

GANTRY_OLD_DATA_CONSTRUCT(__tgt_target_data_begin, ConstructKind::kEnterData)
GANTRY_OLD_DATA_CONSTRUCT(__tgt_target_data_end, ConstructKind::kExitData)
GANTRY_OLD_DATA_CONSTRUCT(__tgt_target_data_update, ConstructKind::kUpdate)

GANTRY_ALIAS(__tgt_target_nowait, __tgt_target);
GANTRY_ALIAS(__tgt_target_nowait_mapper, __tgt_target_mapper);
GANTRY_ALIAS(__tgt_target_teams_nowait, __tgt_target_teams);
GANTRY_ALIAS(__tgt_target_teams_nowait_mapper, __tgt_target_teams_mapper);
GANTRY_ALIAS(__tgt_target_data_begin_nowait, __tgt_target_data_begin);
GANTRY_ALIAS(__tgt_target_data_end_nowait, __tgt_target_data_end);
GANTRY_ALIAS(__tgt_target_data_update_nowait, __tgt_target_data_update);

GANTRY_EXPORT void __tgt_register_requires(int64_t requirements) noexcept {
  Runtime::get().add_requirements(requirements);
}

GANTRY_EXPORT void __tgt_rtl_init() noexcept {
  Runtime::get();
}

// The runtime is never torn down.
GANTRY_EXPORT void __tgt_rtl_deinit() noexcept {}

GANTRY_EXPORT void __tgt_init_all_rtls() noexcept {
  Runtime::get().choose_all_devices();
}

GANTRY_EXPORT int __tgt_activate_record_replay() noexcept {
  return outcome(__func__, {GANTRY_ERROR_UNSUPPORTED, "Gantry cannot record or replay kernels"});
}

GANTRY_EXPORT int __tgt_target_kernel_replay() noexcept {
  return outcome(__func__, {GANTRY_ERROR_UNSUPPORTED, "Gantry cannot record or replay kernels"});
}

// LLVM 19's plugins ask their libomptarget for OMPT through this. Ours do not, and a caller whose
// initialiser is not called takes it that no tool is active.
GANTRY_EXPORT void ompt_libomptarget_connect(void* /*result*/) noexcept {}

}  // namespace gantry
