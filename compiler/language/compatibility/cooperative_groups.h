// CUDA's name for the header of the cooperative groups.
#pragma once

#include "hip/hip_cooperative_groups.h"
