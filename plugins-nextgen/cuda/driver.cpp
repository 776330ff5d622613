#include "plugins-nextgen/cuda/driver.h"

#include "support/plugin/exit_handlers.h"
#include "support/system/imports.h"
#include "support/system/shared_library.h"

namespace gantry::cuda {
namespace {

// A driver may be newer than the header. These are CUDA_ERROR_CONTAINED and so on.
constexpr int kContained = 226;
constexpr int kTensorMemoryLeak = 721;
constexpr int kMpsClientTerminated = 810;
constexpr int kExternalDevice = 911;

gantry_error_code classify(int result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return GANTRY_ERROR_OUT_OF_MEMORY;
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
    case CUDA_ERROR_INVALID_VALUE:
      return GANTRY_ERROR_INVALID_ARGUMENT;
    case CUDA_ERROR_NOT_FOUND:
      return GANTRY_ERROR_NOT_FOUND;
    case CUDA_ERROR_NOT_SUPPORTED:
    case CUDA_ERROR_PEER_ACCESS_UNSUPPORTED:
    case CUDA_ERROR_TOO_MANY_PEERS:
      return GANTRY_ERROR_UNSUPPORTED;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
      return GANTRY_ERROR_UNAVAILABLE;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return GANTRY_ERROR_INVALID_IMAGE;
    // After these, the driver fails every call in the context.
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case kContained:
    case kExternalDevice:
    case kMpsClientTerminated:
    case kTensorMemoryLeak:
      return GANTRY_ERROR_DEVICE_LOST;
    default:
      return GANTRY_ERROR_FAILED;
  }
}

// The priority puts it after the destructor in support/plugin/exit.cpp, which keeps other threads
// out. The driver's own destructors come next.
[[gnu::destructor(101)]] void end_driver() {
  run_exit_handlers();
}

}  // namespace

constinit Driver driver{};

Status open_driver() {
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open("libcuda.so.1"));
#define SPELL(name) #name
#define REQUIRED(name) GANTRY_TRY(library.bind(SPELL(name), driver.name));
#define OPTIONAL(name) library.bind_optional(SPELL(name), driver.name);
#define REVISED(name)                              \
  library.bind_optional(#name "_v2", driver.name); \
  if (driver.name == nullptr) {                    \
    GANTRY_TRY(library.bind(#name, driver.name));  \
  }
#include "plugins-nextgen/cuda/driver.def"
#undef REVISED
#undef OPTIONAL
#undef REQUIRED
#undef SPELL
  // cuInit registers exit handlers, after which every call fails. VendorLoading would miss them if
  // the program has loaded the driver itself, and so has bound its imports already.
  const TemporaryImport keeping(reinterpret_cast<uintptr_t>(driver.cuInit), "__cxa_atexit",
                                reinterpret_cast<uintptr_t>(keep_exit_handler));
  return CUDA_CALL(cuInit, 0);
}

Status describe_failure(CUresult result, const char* call) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (driver.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      driver.cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
    return error(classify(result), "{}: error {}", call, static_cast<int>(result));
  }
  return error(classify(result), "{}: {} ({})", call, name, meaning);
}

}  // namespace gantry::cuda
