// The CUDA driver, opened at run time. `driver` is written only by open_driver, which no other
// call overlaps.
#pragma once

#include <cuda.h>

#include "gantry/plugin.h"
#include "support/status.h"

// A plugin that was built with an older header still uses these if the driver has them.
#if CUDA_VERSION < 12000
extern "C" CUresult cuCtxGetId(CUcontext context, unsigned long long* id);
#endif
#if CUDA_VERSION < 12040
extern "C" CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset,
                                       size_t* bytes);
#endif

namespace gantry::cuda {

struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`.
#define REQUIRED(name) decltype(::name)* name;
#define OPTIONAL REQUIRED
#define REVISED REQUIRED
#include "plugins-nextgen/cuda/driver.def"
#undef REQUIRED
#undef OPTIONAL
#undef REVISED
};

extern Driver driver;

// Loads and initialises it. GANTRY_ERROR_UNAVAILABLE means that there is no library or no GPU.
Status open_driver();

Status describe_failure(CUresult result, const char* call);

inline Status check(CUresult result, const char* call) {
  return result == CUDA_SUCCESS ? Status() : describe_failure(result, call);
}

inline CUdeviceptr as_device_pointer(const void* address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

}  // namespace gantry::cuda

// Calls a function of the driver, and gives a Status that names it.
#define CUDA_CALL(name, ...) ::gantry::cuda::check(::gantry::cuda::driver.name(__VA_ARGS__), #name)
