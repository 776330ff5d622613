// Chooses a kernel's grid from what the program asked for and what the device holds. Pure
// functions.
#pragma once

#include <array>

#include "device/interface/records.h"
#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry {

// The first part of the KERNEL_kernel_environment that the compiler leaves in an image.
struct KernelEnvironment {
  enum Mode : uint8_t { kBare = 0, kGeneric = 1, kSpmd = 2, kGenericMadeSpmd = 3, kSpmdNoLoop = 6 };

  uint8_t needs_worker_loop;
  uint8_t may_nest;
  Mode mode;
  int32_t min_threads;  // these two are zero or negative if not known
  int32_t max_threads;
  int32_t min_teams;  // both are zero for a `teams` without `num_teams`
  int32_t max_teams;
  int32_t reduction_record_bytes;
  int32_t reduction_records;

  bool has_teams_reduction() const { return reduction_record_bytes > 0 && reduction_records > 0; }
};

// What is known about a kernel before any launch.
struct KernelTraits {
  gantry_kernel_attributes attributes{};
  KernelEnvironment environment{};  // all zero, and so bare, if the image has none
  device::KernelNeeds needs{};
  uint64_t heap_bytes = 0;      // the device's, for a kernel that keeps locals there
  uint32_t resident_teams = 1;  // how many of the default size the device holds at once
  bool has_gantry_runtime = false;
};

// Zero leaves a figure to the runtime.
struct LaunchRequest {
  std::array<uint32_t, 3> teams{};
  std::array<uint32_t, 3> threads{};
  uint64_t trip_count = 0;
  uint32_t dynamic_shared_bytes = 0;
  // Beyond the kernel's own needs: private copies whose sizes only this launch knows.
  uint64_t heap_bytes_per_team = 0;
  uint64_t heap_bytes_per_thread = 0;

  bool operator==(const LaunchRequest&) const = default;
};

struct LaunchShape {
  uint64_t block_count() const { return uint64_t{blocks[0]} * blocks[1] * blocks[2]; }
  uint32_t thread_count() const { return threads[0] * threads[1] * threads[2]; }

  std::array<uint32_t, 3> blocks = {1, 1, 1};
  std::array<uint32_t, 3> threads = {1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  uint32_t iterations_per_thread = 1;  // in a chunk, where the program leaves its size open
  bool slices_loop = false;            // as LaunchWord has it
};

// The block size of a launch that asks for none.
uint32_t default_threads(const KernelTraits& kernel);

uint32_t max_dynamic_shared_bytes(const gantry_device_info& device, const KernelTraits& kernel);

// The grid that was asked for, if it is within the limits. A figure left at zero counts as one.
Result<LaunchShape> exact_shape(const gantry_device_info& device, const KernelTraits& kernel,
                                const LaunchRequest& request);

// Fails only for what OpenMP does not let us reduce: a bare kernel's grid, and shared memory.
Result<LaunchShape> choose_shape(const gantry_device_info& device, const KernelTraits& kernel,
                                 const LaunchRequest& request);

// A bit for each parameter, as in KernelNeeds, whose data such a launch would reach sooner in the
// host's memory than by copies.
uint32_t hardly_touched(const gantry_device_info& device, const KernelTraits& kernel,
                        const LaunchRequest& request, const LaunchShape& shape);

}  // namespace gantry
