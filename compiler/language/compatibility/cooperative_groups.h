// CUDA's header of the cooperative groups.
#pragma once

#include "../groups.h"
