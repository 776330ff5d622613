// For plugins: whether a launch's arguments fit its kernel's parameters. Pure functions.
//
// `Parameters` is a list of anything with an `offset` and a number of `bytes`.
#pragma once

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry {

// OpenMP passes every argument in 8 bytes, even where the kernel declares fewer.
inline bool is_target_region(std::string_view kernel_name) {
  return kernel_name.starts_with("__omp_offloading_");
}

// Zero unless the launch's one argument is a C struct of all the kernel's several parameters.
template <class Parameters>
uint32_t packed_bytes(const gantry_launch& launch, const Parameters& parameters) {
  if (launch.argument_count != 1 || parameters.size() < 2) {
    return 0;
  }
  const uint32_t bytes = parameters.back().offset + parameters.back().bytes;
  return launch.argument_sizes[0] >= bytes ? bytes : 0;
}

inline Status check_argument_count(const gantry_launch& launch, size_t parameter_count) {
  if (launch.argument_count != parameter_count) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel takes {} arguments, but was given {}",
                 parameter_count, launch.argument_count);
  }
  return {};
}

template <class Parameters>
Status check_each_argument(const gantry_launch& launch, const Parameters& parameters) {
  GANTRY_TRY(check_argument_count(launch, parameters.size()));
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    if (launch.argument_sizes[index] != parameters[index].bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "argument {} has {} bytes, but the kernel takes {}", index,
                   launch.argument_sizes[index], parameters[index].bytes);
    }
  }
  return {};
}

}  // namespace gantry
