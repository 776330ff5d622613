#include "hip/kernels.h"

#include <absl/container/fixed_array.h>

#include <algorithm>

#include "hip/devices.h"
#include "hip/registry.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

uint32_t or_zero(uint32_t figure) {
  return figure != GANTRY_UNKNOWN ? figure : 0;
}

// Runs `use(handle)` for the kernel on the current device.
template <class Use>
hipError_t kernel_call(const void* host, Use use) {
  return call([&] {
    Kernel kernel{};
    HIP_TRY(check_device(this_thread.device));
    HIP_TRY(find_kernel(host, this_thread.device, kernel));
    return use(kernel.handle);
  });
}

}  // namespace

hipError_t launch(gantry_kernel_handle kernel, std::span<const gantry_argument> arguments,
                  const Shape& shape, gantry_stream_handle stream) {
  const auto [blocks, threads, shared_bytes] = shape;
  // gantry.h would take a second or third dimension of zero for one.
  HIP_TRY(require(std::min({blocks.y, blocks.z, threads.y, threads.z}) > 0,
                  hipErrorInvalidConfiguration));
  const gantry_grid grid = {
      {blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes};
  return as_hip(gantry_kernel_launch(kernel, &grid, arguments.data(), arguments.size(), &stream),
                GANTRY_ERROR_INVALID_ARGUMENT, hipErrorInvalidConfiguration);
}

hipError_t launch(gantry_kernel_handle kernel, std::span<const gantry_parameter> parameters,
                  void* const* values, const Shape& shape, gantry_stream_handle stream) {
  HIP_TRY(require(values != nullptr || parameters.empty()));
  absl::FixedArray<gantry_argument, 32> arguments(parameters.size());
  for (size_t index = 0; index < parameters.size(); ++index) {
    HIP_TRY(require(values[index] != nullptr));
    arguments[index] = {values[index], parameters[index].bytes};
  }
  return launch(kernel, arguments, shape, stream);
}

hipError_t describe_kernel(gantry_kernel_handle kernel, hipFuncAttributes& attributes) {
  gantry_kernel_properties own{};
  hipDeviceProp_t device{};
  HIP_TRY(gantry_kernel_get_properties(kernel, &own));
  HIP_TRY(describe_device(this_thread.device, device));
  const int version = 10 * device.major + device.minor;
  attributes = {
      .binaryVersion = version,
      .localSizeBytes = or_zero(own.private_bytes),
      .maxDynamicSharedSizeBytes = static_cast<int>(or_zero(own.max_dynamic_shared_bytes)),
      .maxThreadsPerBlock = static_cast<int>(or_zero(own.max_threads_per_block)),
      .numRegs = static_cast<int>(or_zero(own.registers)),
      .ptxVersion = version,
      .sharedSizeBytes = or_zero(own.static_shared_bytes),
  };
  return hipSuccess;
}

hipError_t count_active_blocks(gantry_kernel_handle kernel, int threads, size_t shared_bytes,
                               int* blocks) {
  uint32_t count = 0;
  HIP_TRY(require(blocks != nullptr && threads > 0));
  HIP_TRY(gantry_kernel_get_occupancy(kernel, threads, shared_bytes, &count));
  // Where the driver cannot tell, threads and shared memory set the limit.
  if (count == GANTRY_UNKNOWN) {
    hipFuncAttributes attributes{};
    hipDeviceProp_t device{};
    HIP_TRY(describe_kernel(kernel, attributes));
    HIP_TRY(describe_device(this_thread.device, device));
    const size_t all_bytes = std::max<size_t>(attributes.sharedSizeBytes + shared_bytes, 1);
    count = std::min<size_t>(device.maxThreadsPerMultiProcessor / threads,
                             device.sharedMemPerMultiprocessor / all_bytes);
  }
  *blocks = static_cast<int>(count);
  return hipSuccess;
}

// The largest of the sizes that keep the most threads on a compute unit.
hipError_t choose_block_size(gantry_kernel_handle kernel, size_t shared_bytes, int most_threads,
                             int* blocks, int* threads) {
  hipFuncAttributes attributes{};
  hipDeviceProp_t device{};
  HIP_TRY(require(blocks != nullptr && threads != nullptr && most_threads >= 0));
  HIP_TRY(describe_kernel(kernel, attributes));
  HIP_TRY(describe_device(this_thread.device, device));
  const int limit = most_threads > 0 ? std::min(most_threads, attributes.maxThreadsPerBlock)
                                     : attributes.maxThreadsPerBlock;
  int best_count = 0;
  *threads = 0;
  for (int size = limit; size > 0; size = (size - 1) / device.warpSize * device.warpSize) {
    int count = 0;
    HIP_TRY(count_active_blocks(kernel, size, shared_bytes, &count));
    if (count * size > best_count * *threads) {
      best_count = count;
      *threads = size;
    }
  }
  *blocks = best_count * device.multiProcessorCount;
  return hipSuccess;
}

GANTRY_HIP_EXPORT hipError_t hipLaunchKernel(const void* host, dim3 blocks, dim3 threads,
                                             void** arguments, size_t shared_bytes,
                                             hipStream_t given) {
  return call([&] {
    Stream stream{};
    Kernel kernel{};
    HIP_TRY(find_stream(given, stream));
    HIP_TRY(find_kernel(host, stream.device, kernel));
    return launch(kernel.handle, kernel.parameters, arguments, {blocks, threads, shared_bytes},
                  stream.handle);
  });
}

GANTRY_HIP_EXPORT hipError_t hipFuncGetAttributes(hipFuncAttributes* attributes, const void* host) {
  return kernel_call(host, [&](gantry_kernel_handle kernel) {
    return attributes != nullptr ? describe_kernel(kernel, *attributes) : hipErrorInvalidValue;
  });
}

GANTRY_HIP_EXPORT hipError_t hipFuncSetAttribute(const void* host, hipFuncAttribute attribute,
                                                 int value) {
  return kernel_call(host, [&](gantry_kernel_handle kernel) {
    if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) {
      return require(value >= -1 && value <= 100);
    }
    hipFuncAttributes attributes{};
    HIP_TRY(describe_kernel(kernel, attributes));
    return require(attribute == hipFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
                   value <= attributes.maxDynamicSharedSizeBytes);
  });
}

GANTRY_HIP_EXPORT hipError_t hipFuncSetCacheConfig(const void* host, hipFuncCache_t preference) {
  return kernel_call(host,
                     [&](gantry_kernel_handle) { return hipDeviceSetCacheConfig(preference); });
}

GANTRY_HIP_EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                          const void* host,
                                                                          int threads,
                                                                          size_t shared_bytes) {
  return kernel_call(host, [&](gantry_kernel_handle kernel) {
    return count_active_blocks(kernel, threads, shared_bytes, blocks);
  });
}

GANTRY_HIP_EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                               const void* host,
                                                               size_t shared_bytes,
                                                               int most_threads) {
  return kernel_call(host, [&](gantry_kernel_handle kernel) {
    return choose_block_size(kernel, shared_bytes, most_threads, blocks, threads);
  });
}

}  // namespace gantry::hip
