// What clang no longer calls, but programs that drive LLVM's library by hand still do.
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/dispatch.h"

namespace gantry {

#define GANTRY_PLAIN_DATA_CONSTRUCT(name, kind)                                         \
  GANTRY_EXPORT void name(int64_t device, int32_t count, void** bases, void** begins,   \
                          const int64_t* sizes, const int64_t* types) noexcept {        \
    const abi::MapArrays maps = {count, bases, begins, sizes, types, nullptr, nullptr}; \
    dispatch(device, {kind, nullptr, maps, false, __builtin_return_address(0)});        \
  }

GANTRY_PLAIN_DATA_CONSTRUCT(__tgt_target_data_begin, ConstructKind::kEnterData)
GANTRY_PLAIN_DATA_CONSTRUCT(__tgt_target_data_end, ConstructKind::kExitData)
GANTRY_PLAIN_DATA_CONSTRUCT(__tgt_target_data_update, ConstructKind::kUpdate)

// The runtime starts at its first use, and lasts as long as the process.
GANTRY_EXPORT void __tgt_rtl_init() noexcept {}
GANTRY_EXPORT void __tgt_rtl_deinit() noexcept {}

}  // namespace gantry
