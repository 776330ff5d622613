// bfloat16, the upper half of a float.
#pragma once

#include "../../short_floats/families.h"

#define __GANTRY_SCALAR __hip_bfloat16
#define __GANTRY_PAIR __hip_bfloat162
#define __GANTRY_RAW __hip_bfloat16_raw
#define __GANTRY_RAW_PAIR __hip_bfloat162_raw
#define __GANTRY_NAMED(before, after) before##bfloat16##after
#define __GANTRY_DUPLICATE __bfloat162bfloat162
#define __GANTRY_FORMAT gantry::language::Brain16
#define __GANTRY_UNIT gantry::language::Brain16Arithmetic
#include "../../short_floats/types.h"
