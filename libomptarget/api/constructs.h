// The entry points that the older forms in legacy.cpp are written in terms of.
#pragma once

#include "libomptarget/api/routine.h"

namespace gantry {

GANTRY_EXPORT int __tgt_target_kernel(const abi::Ident* where, int64_t device, int32_t teams,
                                      int32_t threads, const void* key,
                                      const abi::KernelArguments* arguments) noexcept;

}  // namespace gantry
