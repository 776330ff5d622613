// CUDA's names for IEEE's 16-bit float, which are mostly HIP's too.
#pragma once

#include "hip/hip_fp16.h"

using __nv_half = __half;
using __nv_half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
