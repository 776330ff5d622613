#include "runtime/observers/launch_facts.h"

#include <algorithm>

#include "plugins-nextgen/common/modules/module.h"
#include "support/images/spills.h"
#include "support/text.h"

namespace gantry {
namespace {

std::optional<uint32_t> teams_per_unit(DeviceHandle& device, const Kernel& kernel,
                                       const LaunchShape& shape) {
  const Result<uint32_t> teams =
      kernel_occupancy(device, kernel, shape.thread_count(), shape.dynamic_shared_bytes);
  return teams.ok() && *teams != GANTRY_UNKNOWN ? std::optional(*teams) : std::nullopt;
}

uint32_t percent_of_unit(const DeviceHandle& device, uint64_t threads) {
  return std::min<uint64_t>(100, 100 * threads / std::max(device.info().max_threads_per_unit, 1U));
}

// Judges the clauses of a region that runs as a grid.
class ClauseCheck {
 public:
  ClauseCheck(const Launch& launch, DeviceHandle& device, const LaunchRequest& request,
              std::optional<uint32_t> per_unit)
      : device_(device),
        kernel_(launch.kernel),
        shape_(launch.shape),
        request_(request),
        per_unit_(per_unit) {}

  // Each of these is empty if there is nothing to say.
  std::string of_teams() const {
    const uint64_t teams = shape_.block_count();
    if (teams != request_.teams[0]) {
      return "";
    }
    // Where the plugin cannot tell how many fit, each unit is known to hold one.
    const uint64_t room = uint64_t{per_unit_.value_or(1)} * device_.info().compute_units;
    if (teams == 1 && request_.trip_count == 0) {
      return device_.info().compute_units > 1
                 ? fmt::format(
                       "runs as one team, and so on 1 of the device's {} compute units. A loop in "
                       "it needs `teams distribute`, and no `num_teams`, to use the others",
                       device_.info().compute_units)
                 : "";
    }
    const uint64_t usual = teams_without_clause();
    if (2 * teams <= std::min(usual, room)) {
      return fmt::format(
          "has {} by its `num_teams`, where the device has room for {}. Without the clause it "
          "would "
          "have {}",
          count_of_teams(teams), room, usual);
    }
    if (teams < 4 * std::max(usual, room)) {
      return "";
    }
    if (kernel_.traits.environment.has_teams_reduction()) {
      return fmt::format(
          "has {} by its `num_teams`, and each adds a step to its reduction. Without the clause it "
          "would have {}",
          count_of_teams(teams), usual);
    }
    if (request_.trip_count > 0 && teams >= 4 * teams_with_work(usual)) {
      return fmt::format(
          "has {} by its `num_teams`, for a loop of {} iterations. Without the clause it would "
          "have "
          "{}",
          count_of_teams(teams), request_.trip_count, usual);
    }
    return "";
  }

  std::string of_threads() const {
    // Each thread of a sparse kernel has a warp to itself, whatever the clause says.
    // A CPU has no lanes to leave idle.
    if (request_.threads[0] <= 1 || kernel_.traits.needs.is_sparse != 0 ||
        device_.info().type == GANTRY_DEVICE_CPU) {
      return "";
    }
    const uint32_t threads = shape_.thread_count();
    const uint32_t warp = kernel_.traits.attributes.warp_size;
    const uint32_t lanes = divide_up(threads, warp) * warp;
    if (4 * threads <= 3 * lanes) {
      return fmt::format(
          "has teams of {} threads by its `thread_limit` or `num_threads`, which leaves {}% of "
          "their "
          "lanes idle. Ask for a multiple of {}",
          threads, 100 - 100 * threads / lanes, warp);
    }
    const std::optional<uint64_t> usual = threads_per_unit_without_clause();
    if (!per_unit_ || !usual || shape_.block_count() <= device_.info().compute_units ||
        3 * uint64_t{*per_unit_} * threads > 2 * *usual) {
      return "";
    }
    return fmt::format(
        "has teams of {} threads by its `thread_limit` or `num_threads`, and those that fit fill "
        "{}% "
        "of a compute unit. Try it without the clause",
        threads, percent_of_unit(device_, uint64_t{*per_unit_} * threads));
  }

 private:
  static std::string count_of_teams(uint64_t teams) {
    return fmt::format("{} team{}", teams, teams == 1 ? "" : "s");
  }

  uint64_t teams_without_clause() const {
    KernelTraits traits = kernel_.traits;
    traits.environment.min_teams = traits.environment.max_teams = 0;
    LaunchRequest request = request_;
    request.teams = {};
    const Result<LaunchShape> usual = choose_shape(device_.info(), traits, request);
    return usual.ok() ? usual->block_count() : shape_.block_count();
  }

  // Left to itself, a very long loop gives each team several chunks.
  uint64_t teams_with_work(uint64_t usual) const {
    return std::max(usual, divide_up(request_.trip_count, shape_.thread_count()));
  }

  std::optional<uint64_t> threads_per_unit_without_clause() const {
    KernelTraits traits = kernel_.traits;
    traits.environment.min_threads = traits.environment.max_threads = 0;
    traits.attributes.max_threads_per_block = device_.info().max_threads_per_block;
    LaunchShape usual = shape_;
    usual.threads = {default_threads(traits), 1, 1};
    if (usual.thread_count() <= kernel_.traits.attributes.max_threads_per_block) {
      const std::optional<uint32_t> teams = teams_per_unit(device_, kernel_, usual);
      return teams ? std::optional(uint64_t{*teams} * usual.thread_count()) : std::nullopt;
    }
    // The kernel was compiled for its small teams, so the plugin cannot be asked about larger ones.
    // With few registers and no shared memory, only the number of teams can be what limits it.
    constexpr uint32_t kFewRegisters = 32;
    const bool is_light = traits.attributes.registers <= kFewRegisters &&
                          traits.attributes.static_shared_bytes < kKiB &&
                          shape_.dynamic_shared_bytes == 0;
    return is_light ? std::optional<uint64_t>(device_.info().max_threads_per_unit) : std::nullopt;
  }

  DeviceHandle& device_;
  const Kernel& kernel_;
  const LaunchShape& shape_;
  const LaunchRequest& request_;
  const std::optional<uint32_t> per_unit_;
};

}  // namespace

LaunchFacts LaunchFacts::of(const Launch& launch, DeviceHandle& device,
                            const LaunchRequest* request) {
  const KernelTraits& traits = launch.kernel.traits;
  LaunchFacts facts = {.attributes = traits.attributes};
  if (request != nullptr && !device.has(GANTRY_FEATURE_RUNS_GRIDS)) {
    return facts;
  }
  facts.shape = launch.shape;
  const std::optional<uint32_t> per_unit = teams_per_unit(device, launch.kernel, launch.shape);
  if (per_unit) {
    facts.occupancy = percent_of_unit(device, uint64_t{*per_unit} * launch.shape.thread_count());
  }
  if (request != nullptr && traits.environment.mode != KernelEnvironment::kBare) {
    const ClauseCheck check(launch, device, *request, per_unit);
    facts.advice = {check.of_teams(), check.of_threads()};
    std::erase(facts.advice, "");
  }
  if (traits.attributes.spill_bytes >= kHeavySpillBytes) {
    facts.advice.push_back(
        fmt::format("spills {} of registers for each thread. Smaller teams leave each thread more",
                    format_size(traits.attributes.spill_bytes)));
  }
  return facts;
}

}  // namespace gantry
