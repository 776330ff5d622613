// IEEE's 16-bit float.
#pragma once

#include "../../short_floats/families.h"

#define __GANTRY_SCALAR __half
#define __GANTRY_PAIR __half2
#define __GANTRY_RAW __half_raw
#define __GANTRY_RAW_PAIR __half2_raw
#define __GANTRY_NAMED(before, after) before##half##after
#define __GANTRY_DUPLICATE __half2half2
#define __GANTRY_FORMAT gantry::language::Binary16
#define __GANTRY_UNIT gantry::language::Binary16Arithmetic
#include "../../short_floats/types.h"

using half = __half;
using half2 = __half2;
