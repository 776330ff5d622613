// CUDA's complex numbers.
#pragma once

#include "../complex_pairs.h"

__GANTRY_COMPLEX_TYPES(cu)
