// CUDA's names for the floats of 8 bits.
#pragma once

#include "../short_floats/eight_bits.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__GANTRY_BYTE_CONVERSIONS(__nv)
__GANTRY_BYTE_TYPES(__nv, e4m3, __NV_SATFINITE, __NV_E4M3)
__GANTRY_BYTE_TYPES(__nv, e5m2, __NV_SATFINITE, __NV_E5M2)
