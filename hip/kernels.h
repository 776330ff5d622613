// What a program's own kernels and those of a module have in common. Any thread may call it.
#pragma once

#include <span>

#include "hip/call.h"

namespace gantry::hip {

struct Shape {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes;
};

// `values` has the address of an argument for each parameter.
hipError_t launch(gantry_kernel_handle kernel, std::span<const gantry_parameter> parameters,
                  void* const* values, const Shape& shape, gantry_stream_handle stream);
hipError_t launch(gantry_kernel_handle kernel, std::span<const gantry_argument> arguments,
                  const Shape& shape, gantry_stream_handle stream);

// These three are for the current device.
hipError_t describe_kernel(gantry_kernel_handle kernel, hipFuncAttributes& attributes);
hipError_t count_active_blocks(gantry_kernel_handle kernel, int threads, size_t shared_bytes,
                               int* blocks);
hipError_t choose_block_size(gantry_kernel_handle kernel, size_t shared_bytes, int most_threads,
                             int* blocks, int* threads);

}  // namespace gantry::hip
