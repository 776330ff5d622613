// CUDA's name for the header of the vector types.
#pragma once

#include "hip/hip_vector_types.h"
