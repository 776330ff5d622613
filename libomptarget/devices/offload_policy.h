// Asks libomp what OMP_TARGET_OFFLOAD says, which is also what starts libomp in most programs.
//
// If an OMPT tool is present, libomp starts it then, and for that asks us how many devices there
// are: on the same thread, while the runtime is still being made.
#pragma once

#include "libomptarget/abi/libomp.h"

namespace gantry {

inline constinit thread_local bool is_starting_libomp = false;

inline abi::OffloadPolicy read_offload_policy() {
  is_starting_libomp = true;
  const abi::OffloadPolicy policy = abi::__kmpc_get_target_offload();
  is_starting_libomp = false;
  return policy;
}

}  // namespace gantry
