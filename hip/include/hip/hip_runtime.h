// All of HIP: the runtime API, the kernel language, and the C library's common headers.
#pragma once

#include "detail/runtime.h"
