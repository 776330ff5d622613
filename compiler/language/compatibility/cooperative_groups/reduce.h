// The main header of the cooperative groups has the algorithms too.
#pragma once

#include "../hip/hip_cooperative_groups.h"
