// What clang 22 calls for `kernel<<<grid, block>>>(...)` under -foffload-via-llvm.
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/dispatch.h"

namespace gantry {
namespace {

struct Dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

struct PackedArguments {
  size_t bytes;
  const void* data;
};

struct Configuration {
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes;
  void* stream;
};

// The call pushes it, and the kernel's stub pops it. Evaluating an argument in between may launch.
// Not a vector, which would be destroyed before the exit handlers that may still launch.
constinit thread_local std::array<Configuration, 8> pushed{};
constinit thread_local size_t depth = 0;

}  // namespace

GANTRY_EXPORT unsigned __llvmPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes,
                                                   void* stream) noexcept {
  if (depth == pushed.size()) {
    return outcome(__func__,
                   error(GANTRY_ERROR_UNSUPPORTED, "launches are nested over {} deep", depth));
  }
  pushed[depth++] = {grid, block, shared_bytes, stream};
  return 0;
}

GANTRY_EXPORT unsigned __llvmPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared_bytes,
                                                  void** stream) noexcept {
  if (depth == 0) {
    return outcome(__func__, {GANTRY_ERROR_INVALID_ARGUMENT, "no launch has been configured"});
  }
  const Configuration& configuration = pushed[--depth];
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *stream = configuration.stream;
  return 0;
}

// It returns when the kernel is over, so the stream does not matter.
GANTRY_EXPORT unsigned llvmLaunchKernel(const void* key, Dim3 grid, Dim3 block,
                                        const PackedArguments* arguments, size_t shared_bytes,
                                        void* /*stream*/) noexcept {
  const ConstructCall call = {
      .kind = ConstructKind::kRegion,
      .kernel_key = key,
      .launch = {.teams = {grid.x, grid.y, grid.z},
                 .threads = {block.x, block.y, block.z},
                 .dynamic_shared_bytes =
                     static_cast<uint32_t>(std::min<size_t>(shared_bytes, UINT32_MAX))},
      .packed_arguments = as_bytes(arguments->data, arguments->bytes),
  };
  return dispatch(abi::kDefaultDevice, call) ? kRoutineSucceeded : kRoutineFailed;
}

}  // namespace gantry
