// All of CUDA that Gantry has. gantry-hipcc has every CUDA source read this first, as nvcc does.
#pragma once

#include <hip/detail/runtime.h>

#include "cuda_runtime_api.h"

#ifdef __GANTRY_CUDA_SOURCE__
#define __CUDACC__ 1
// Programs ask this to learn that they are being compiled for a device.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
#define __CUDA_ARCH__ 700
#endif
#endif
