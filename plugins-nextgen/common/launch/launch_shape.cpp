#include "plugins-nextgen/common/launch/launch_shape.h"

#include <algorithm>

#include "support/bytes.h"
#include "support/settings.h"

namespace gantry {
namespace {

constexpr uint32_t kDefaultWarps = 4;
// Beyond the first figure, teams take several chunks each, since a collapsed loop would spend a
// fifth of its time in starting them. With more chunks than the second, a streaming loop slows
// again.
constexpr uint64_t kMostTeamsWithOneChunk = 1 << 15;
constexpr uint64_t kChunksPerTeam = 4;
constexpr uint64_t kMostTeamsForALoop = 1 << 17;

uint32_t lanes_per_thread(const KernelTraits& kernel) {
  return kernel.needs.is_sparse != 0 ? kernel.attributes.warp_size : 1;
}

// The main thread of a generic kernel has a warp to itself.
uint32_t threads_beside_team(const KernelTraits& kernel) {
  return kernel.environment.mode == KernelEnvironment::kGeneric
             ? kernel.attributes.warp_size / lanes_per_thread(kernel)
             : 0;
}

// Locals may take half of the heap. Its allocator wastes some, and the program may want the rest.
uint64_t room_for_locals(const KernelTraits& kernel) {
  return kernel.heap_bytes / 2;
}

KernelTraits with_private_copies(KernelTraits kernel, const LaunchRequest& request) {
  auto add = [](uint32_t& sum, uint64_t bytes) {
    sum = std::min<uint64_t>(sum + bytes, UINT32_MAX);
  };
  add(kernel.needs.heap_bytes_per_team, request.heap_bytes_per_team);
  add(kernel.needs.heap_bytes_per_thread, request.heap_bytes_per_thread);
  return kernel;
}

uint32_t thread_limit(const KernelTraits& kernel) {
  uint64_t limit = kernel.attributes.max_threads_per_block / lanes_per_thread(kernel);
  if (kernel.environment.max_threads > 0) {
    limit = std::min<uint64_t>(limit, kernel.environment.max_threads);
  }
  if (const uint32_t bytes = kernel.needs.heap_bytes_per_thread; bytes > 0) {
    limit = std::min(limit, std::max<uint64_t>(room_for_locals(kernel) / bytes, 1) +
                                threads_beside_team(kernel));
  }
  return limit;
}

// Further teams could only wait for room.
uint64_t teams_that_fit_heap(const KernelTraits& kernel, uint32_t threads) {
  const uint64_t bytes =
      kernel.needs.heap_bytes_per_team + uint64_t{threads} * kernel.needs.heap_bytes_per_thread;
  const uint64_t teams = bytes > 0 ? std::max<uint64_t>(room_for_locals(kernel) / bytes, 1) : 0;
  return bytes > 0 && teams < kernel.resident_teams ? teams : UINT64_MAX;
}

uint32_t choose_threads(const KernelTraits& kernel, uint64_t asked) {
  if (asked == 0) {
    return default_threads(kernel);
  }
  return std::min<uint64_t>(asked + threads_beside_team(kernel), thread_limit(kernel));
}

bool iterates_by_thread(const KernelEnvironment& environment) {
  return environment.mode == KernelEnvironment::kSpmd ||
         environment.mode == KernelEnvironment::kSpmdNoLoop;
}

// Halves the teams of a short loop until they cover the device.
uint32_t spread_short_loop(const gantry_device_info& device, const KernelTraits& kernel,
                           uint32_t threads, uint64_t trip_count) {
  const uint64_t least = std::max<uint64_t>(settings().number(Setting::kMinThreadsForLowTripCount),
                                            kernel.attributes.warp_size);
  while (threads / 2 >= least && divide_up(trip_count, threads) < device.compute_units) {
    threads /= 2;
  }
  return threads;
}

// How many teams of that size the device holds at once, or about.
uint64_t resident_teams_of(const KernelTraits& kernel, uint32_t threads) {
  const uint32_t usual = default_threads(kernel);
  return divide_up(uint64_t{kernel.resident_teams} * usual, std::max(threads, usual));
}

// Every team pays for its share of a reduction, so there is at most one wave of them. A loop that
// would about fill the device with one iteration a thread is faster with two.
uint64_t teams_for_reduction(const gantry_device_info& device, const KernelTraits& kernel,
                             uint32_t threads, uint64_t chunks) {
  if (chunks > kernel.resident_teams || !iterates_by_thread(kernel.environment)) {
    return std::min<uint64_t>(chunks, kernel.resident_teams);
  }
  const uint64_t full_device =
      uint64_t{device.compute_units} * device.max_threads_per_unit / threads;
  return chunks > full_device * 3 / 4 ? divide_up(chunks, 2) : chunks;
}

// Whole waves of teams, so that the last is not left to run on a device that is mostly idle.
uint64_t teams_for_light_loop(const gantry_device_info& device, const KernelTraits& kernel,
                              uint32_t threads, uint64_t chunks) {
  const uint64_t wave = resident_teams_of(kernel, threads);
  const uint64_t rounds = divide_up(chunks, wave);
  const uint64_t waves = divide_up(rounds, device.light_iterations);
  if (waves > 1) {
    return std::min(waves * wave, chunks);
  }
  // A second iteration takes less time than starting half a wave does.
  return divide_up(chunks, rounds == 1 && chunks > wave * 3 / 4 ? 2 : rounds);
}

uint64_t choose_teams(const gantry_device_info& device, const KernelTraits& kernel,
                      uint32_t threads, uint64_t trip_count) {
  const KernelEnvironment& environment = kernel.environment;
  uint64_t teams = kernel.resident_teams;
  if (trip_count > 0) {
    teams = iterates_by_thread(environment) ? divide_up(trip_count, threads) : trip_count;
  } else if (device.teams_per_unit > 0) {
    teams = uint64_t{device.teams_per_unit} * device.compute_units;
  }
  if (environment.mode == KernelEnvironment::kSpmdNoLoop) {
    return teams;
  }
  if (settings().is_set(Setting::kNumTeams)) {
    return settings().number(Setting::kNumTeams);
  }
  if (settings().is_on(Setting::kReuseBlocksForHighTripCount)) {
    const bool is_light = kernel.needs.is_light != 0 && device.light_iterations > 0 &&
                          trip_count > 0 && !environment.has_teams_reduction();
    teams = is_light ? teams_for_light_loop(device, kernel, threads, teams)
                     : std::min(teams, std::clamp(teams / kChunksPerTeam, kMostTeamsWithOneChunk,
                                                  kMostTeamsForALoop));
    if (environment.has_teams_reduction()) {
      teams = trip_count > 0 ? teams_for_reduction(device, kernel, threads, teams)
                             : std::min<uint64_t>(teams, kernel.resident_teams);
    }
    // In LLVM's runtime, further teams would wait for a record.
    if (environment.has_teams_reduction() && !kernel.has_gantry_runtime) {
      teams = std::min<uint64_t>(teams, environment.reduction_records);
    }
  }
  if (settings().is_set(Setting::kTeamLimit)) {
    teams = std::min(teams, settings().number(Setting::kTeamLimit));
  }
  return std::min(teams, teams_that_fit_heap(kernel, threads));
}

// A CPU runs a team on one core, thread after thread. So a loop is fastest in teams of one, which
// have nothing to wait for. There are several for each core, in case some have more work.
uint64_t teams_for_cpu_loop(const gantry_device_info& device, const KernelTraits& kernel,
                            uint64_t trip_count) {
  constexpr uint64_t kTeamsPerCore = 8;
  if (settings().is_set(Setting::kNumTeams)) {
    return settings().number(Setting::kNumTeams);
  }
  const uint64_t limit =
      settings().is_set(Setting::kTeamLimit) ? settings().number(Setting::kTeamLimit) : UINT64_MAX;
  return std::min(
      {trip_count, kTeamsPerCore * device.compute_units, limit, teams_that_fit_heap(kernel, 1)});
}

// With a metadirective the host may have seen no `num_teams`, or no `teams`, and then asks for none
// or for one. The kernel's record has its own constant, or zero if its `teams` has no such clause.
uint64_t asked_teams(const KernelEnvironment& environment, const LaunchRequest& request) {
  const bool is_recorded =
      environment.max_teams >= 0 && environment.min_teams == environment.max_teams;
  return request.teams[0] <= 1 && is_recorded ? environment.max_teams : request.teams[0];
}

// Each chunk ends in a reduction across its team, so chunks are as few as may be, and equal.
uint32_t choose_iterations_per_thread(uint64_t all_threads, uint64_t trip_count) {
  const uint64_t in_all = std::max<uint64_t>(divide_up(trip_count, all_threads), 1);
  return divide_up(in_all, divide_up(in_all, device::LaunchWord::kMaxIterationsPerThread));
}

uint64_t most_blocks(const gantry_device_info& device, size_t dimension, uint32_t threads) {
  return std::min<uint64_t>(device.max_blocks[dimension], device.max_grid_threads / threads);
}

Status take_bare_grid(const gantry_device_info& device, const KernelTraits& kernel,
                      const LaunchRequest& request, LaunchShape& shape) {
  double threads = 1;  // three 32-bit factors can overflow any integer
  for (size_t i = 0; i < 3; ++i) {
    shape.blocks[i] = std::max(request.teams[i], 1U);
    shape.threads[i] = std::max(request.threads[i], 1U);
    threads *= shape.threads[i];
    // The same as a comparison with most_blocks, whose division every launch would pay for.
    if (shape.blocks[i] > device.max_blocks[i] ||
        uint64_t{shape.blocks[i]} * shape.threads[i] > device.max_grid_threads) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "it asks for {} teams in dimension {}, and the limit is {}", shape.blocks[i], i,
                   most_blocks(device, i, shape.threads[i]));
    }
  }
  if (threads > kernel.attributes.max_threads_per_block) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "it asks for {} threads in a team, and the limit for this kernel is {}", threads,
                 kernel.attributes.max_threads_per_block);
  }
  return {};
}

Result<uint32_t> choose_shared_bytes(const gantry_device_info& device, const KernelTraits& kernel,
                                     uint32_t asked) {
  const uint64_t wanted = std::max<uint64_t>(asked, settings().number(Setting::kSharedMemorySize));
  const uint32_t room = max_dynamic_shared_bytes(device, kernel);
  if (wanted > room) {
    return error(
        GANTRY_ERROR_INVALID_ARGUMENT,
        "it asks for {} bytes of dynamic shared memory, and the limit for this kernel is {}",
        wanted, room);
  }
  return static_cast<uint32_t>(wanted);
}

}  // namespace

uint32_t default_threads(const KernelTraits& kernel) {
  const uint32_t preferred = std::max<int64_t>(kDefaultWarps * kernel.attributes.warp_size,
                                               kernel.environment.min_threads);
  return std::min(preferred, thread_limit(kernel));
}

uint32_t max_dynamic_shared_bytes(const gantry_device_info& device, const KernelTraits& kernel) {
  const uint32_t fixed = kernel.attributes.static_shared_bytes;
  return device.max_shared_bytes -
         (fixed == GANTRY_UNKNOWN ? 0 : std::min(fixed, device.max_shared_bytes));
}

Result<LaunchShape> exact_shape(const gantry_device_info& device, const KernelTraits& kernel,
                                const LaunchRequest& request) {
  LaunchShape shape;
  GANTRY_ASSIGN(shape.dynamic_shared_bytes,
                choose_shared_bytes(device, kernel, request.dynamic_shared_bytes));
  GANTRY_TRY(take_bare_grid(device, kernel, request, shape));
  return shape;
}

Result<LaunchShape> choose_shape(const gantry_device_info& device, const KernelTraits& traits,
                                 const LaunchRequest& request) {
  const KernelTraits kernel = with_private_copies(traits, request);
  LaunchShape shape;
  if ((device.features & GANTRY_FEATURE_RUNS_GRIDS) == 0) {
    return shape;
  }
  if (kernel.environment.mode == KernelEnvironment::kBare) {
    return exact_shape(device, kernel, request);
  }
  GANTRY_ASSIGN(shape.dynamic_shared_bytes,
                choose_shared_bytes(device, kernel, request.dynamic_shared_bytes));

  const uint64_t asked_threads =
      request.threads[0] > 0 ? request.threads[0] : settings().number(Setting::kTeamsThreadLimit);
  uint32_t threads = choose_threads(kernel, asked_threads);
  const KernelEnvironment& environment = kernel.environment;
  uint64_t teams = asked_teams(environment, request);
  if (device.type == GANTRY_DEVICE_CPU && asked_threads == 0 && request.trip_count > 0 &&
      environment.min_threads <= 1 && environment.mode != KernelEnvironment::kSpmdNoLoop) {
    threads = choose_threads(kernel, 1);
    teams = teams > 0 ? teams : teams_for_cpu_loop(device, kernel, request.trip_count);
    shape.slices_loop = true;
  } else if (teams == 0) {
    if (asked_threads == 0 && request.trip_count > 0 && iterates_by_thread(environment) &&
        !environment.has_teams_reduction()) {
      threads = spread_short_loop(device, kernel, threads, request.trip_count);
    }
    teams = choose_teams(device, kernel, threads, request.trip_count);
  } else if (environment.has_teams_reduction() && kernel.needs.may_have_fewer_teams != 0) {
    teams = std::min(teams, resident_teams_of(kernel, threads));
  }
  shape.threads[0] = threads * lanes_per_thread(kernel);
  shape.blocks[0] = std::min(teams, most_blocks(device, 0, shape.threads[0]));
  if (environment.has_teams_reduction() && iterates_by_thread(environment)) {
    shape.iterations_per_thread =
        choose_iterations_per_thread(uint64_t{shape.blocks[0]} * threads, request.trip_count);
  }
  return shape;
}

uint32_t hardly_touched(const gantry_device_info& device, const KernelTraits& kernel,
                        const LaunchRequest& request, const LaunchShape& shape) {
  if (device.in_place_threads == 0) {
    return 0;
  }
  const uint64_t threads = shape.block_count() * shape.thread_count();
  const bool is_short = threads <= device.in_place_threads && request.trip_count <= threads;
  return kernel.needs.touched_once | (is_short ? kernel.needs.touched_once_by_each : 0);
}

}  // namespace gantry
