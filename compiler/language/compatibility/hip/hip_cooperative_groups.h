// HIP's header of the cooperative groups. Programs count on it for the runtime API too.
#pragma once

#include <hip/hip_runtime.h>

#include "../../groups.h"
