// What hip_runtime.h and cuda_runtime.h have in common. gantry-hipcc tells a HIP source from a CUDA
// one by which of the two it includes.
#pragma once

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __cplusplus
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#endif

#include "../hip_runtime_api.h"

#define HIP_KERNEL_NAME(...) __VA_ARGS__

#ifdef __HIP__
#define hipLaunchKernelGGL(kernel, blocks, threads, shared_bytes, stream, ...) \
  do {                                                                         \
    (kernel)<<<(blocks), (threads), (shared_bytes), (stream)>>>(__VA_ARGS__);  \
  } while (0)
#else
// Headers that the host's compiler shares with kernels use these.
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __forceinline__ inline
#endif
