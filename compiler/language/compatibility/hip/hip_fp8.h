// HIP's names for the floats of 8 bits.
#pragma once

#include "../../short_floats/eight_bits.h"

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

__GANTRY_BYTE_CONVERSIONS(__hip)
__GANTRY_BYTE_TYPES(__hip, e4m3, __HIP_SATFINITE, __HIP_E4M3)
__GANTRY_BYTE_TYPES(__hip, e5m2, __HIP_SATFINITE, __HIP_E5M2)
__GANTRY_BYTE_TYPES(__hip, e4m3_fnuz, __HIP_SATFINITE, __HIP_E4M3_FNUZ)
__GANTRY_BYTE_TYPES(__hip, e5m2_fnuz, __HIP_SATFINITE, __HIP_E5M2_FNUZ)
