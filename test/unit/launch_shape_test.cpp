#include "plugins-nextgen/common/launch/launch_shape.h"

#include <gtest/gtest.h>

namespace gantry {
namespace {

LaunchShape shape_on_cpu_with(uint32_t features) {
  const gantry_device_info cpu = {.type = GANTRY_DEVICE_CPU,
                                  .features = features,
                                  .max_blocks = {100, 1, 1},
                                  .max_grid_threads = 1000};
  const KernelTraits kernel = {.attributes = {.max_threads_per_block = 8}};
  const Result<LaunchShape> shape = choose_shape(cpu, kernel, {.teams = {5}, .threads = {4}});
  EXPECT_TRUE(shape.ok());
  return shape.ok() ? *shape : LaunchShape();
}

TEST(LaunchShape, AKernelThatMakesItsOwnTeamsIsLaunchedOnce) {
  EXPECT_EQ(shape_on_cpu_with(0).block_count(), 1U);
  EXPECT_EQ(shape_on_cpu_with(0).thread_count(), 1U);
}

TEST(LaunchShape, ACpuThatRunsGridsGetsOne) {
  EXPECT_EQ(shape_on_cpu_with(GANTRY_FEATURE_RUNS_GRIDS).block_count(), 5U);
  EXPECT_EQ(shape_on_cpu_with(GANTRY_FEATURE_RUNS_GRIDS).thread_count(), 4U);
}

constexpr uint32_t kKiB = 1 << 10;
constexpr uint32_t kWarp = 64;

// Locals may take half of its heap, which is 1,000 KiB.
KernelTraits kernel_that_needs(device::KernelNeeds needs,
                               KernelEnvironment::Mode mode = KernelEnvironment::kSpmd) {
  KernelTraits kernel = {.environment = {.mode = mode},
                         .needs = needs,
                         .heap_bytes = 2000 * kKiB,
                         .resident_teams = 50,
                         .has_gantry_runtime = true};
  kernel.attributes.max_threads_per_block = 1024;
  kernel.attributes.warp_size = kWarp;
  return kernel;
}

LaunchShape shape_on_gpu(const KernelTraits& kernel, const LaunchRequest& request = {}) {
  gantry_device_info gpu = {.features = GANTRY_FEATURE_RUNS_GRIDS,
                            .max_blocks = {1 << 20, 1, 1},
                            .max_grid_threads = 1 << 30};
  gpu.compute_units = 10;
  gpu.light_iterations = 4;
  const Result<LaunchShape> shape = choose_shape(gpu, kernel, request);
  EXPECT_TRUE(shape.ok());
  return shape.ok() ? *shape : LaunchShape();
}

TEST(LaunchShape, ALightLoopGetsWholeWavesOfTeams) {
  auto teams_for = [](uint32_t is_light, uint64_t chunks) {
    return shape_on_gpu(kernel_that_needs({.is_light = is_light}),
                        {.trip_count = chunks * 4 * kWarp})
        .block_count();
  };
  EXPECT_EQ(teams_for(1, 30), 30U);
  EXPECT_EQ(teams_for(1, 50), 25U);
  EXPECT_EQ(teams_for(1, 60), 30U);
  EXPECT_EQ(teams_for(1, 220), 100U);
  EXPECT_EQ(teams_for(0, 220), 220U);
}

TEST(LaunchShape, AReductionThatCannotTellGetsOneWaveOfTheTeamsThatItAsksFor) {
  auto teams_for = [](uint32_t may_have_fewer, uint32_t asked) {
    KernelTraits kernel = kernel_that_needs({.may_have_fewer_teams = may_have_fewer});
    kernel.environment.reduction_record_bytes = kernel.environment.reduction_records = 4;
    return shape_on_gpu(kernel, {.teams = {asked}, .threads = {8 * kWarp}}).block_count();
  };
  EXPECT_EQ(teams_for(1, 1000), 25U);
  EXPECT_EQ(teams_for(1, 3), 3U);
  EXPECT_EQ(teams_for(0, 1000), 1000U);
}

TEST(LaunchShape, EachThreadOfASparseKernelTakesAWarp) {
  const KernelTraits kernel = kernel_that_needs({.is_sparse = 1});
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {3}}).thread_count(), 3 * kWarp);
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {100}}).thread_count(), 16 * kWarp);
  EXPECT_EQ(shape_on_gpu(kernel).thread_count(), 16 * kWarp);
}

TEST(LaunchShape, ASparseKernelsOwnLimitCountsThreads) {
  KernelTraits kernel = kernel_that_needs({.is_sparse = 1});
  kernel.environment.max_threads = 5;
  EXPECT_EQ(shape_on_gpu(kernel).thread_count(), 5 * kWarp);
}

TEST(LaunchShape, ASparseKernelsMainThreadTakesOneWarp) {
  const KernelTraits kernel = kernel_that_needs({.is_sparse = 1}, KernelEnvironment::kGeneric);
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {3}}).thread_count(), 4 * kWarp);
}

TEST(LaunchShape, ASparseLoopHasTeamsForItsThreadsAndNotItsLanes) {
  EXPECT_EQ(shape_on_gpu(kernel_that_needs({.is_sparse = 1}), {.trip_count = 1600}).block_count(),
            100U);
}

TEST(LaunchShape, ATeamHasOnlyThreadsWhoseLocalsFitTheHeap) {
  const KernelTraits kernel = kernel_that_needs({.heap_bytes_per_thread = 100 * kKiB});
  EXPECT_EQ(shape_on_gpu(kernel).thread_count(), 10U);
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {64}}).thread_count(), 10U);
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {4}}).thread_count(), 4U);
}

TEST(LaunchShape, TheMainWarpComesOnTopOfThreadsThatFitTheHeap) {
  const KernelTraits kernel =
      kernel_that_needs({.heap_bytes_per_thread = 100 * kKiB}, KernelEnvironment::kGeneric);
  EXPECT_EQ(shape_on_gpu(kernel).thread_count(), 10 + kWarp);
}

TEST(LaunchShape, LocalsLargerThanTheHeapStillGetOneThread) {
  const LaunchShape shape = shape_on_gpu(kernel_that_needs({.heap_bytes_per_thread = 5000 * kKiB}));
  EXPECT_EQ(shape.thread_count(), 1U);
  EXPECT_EQ(shape.block_count(), 1U);
}

TEST(LaunchShape, ThereAreOnlyTeamsWhoseLocalsFitTheHeap) {
  const KernelTraits kernel =
      kernel_that_needs({.heap_bytes_per_team = 60 * kKiB, .heap_bytes_per_thread = 10 * kKiB});
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {4}, .trip_count = 4000}).block_count(), 10U);
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {4}, .trip_count = 12}).block_count(), 3U);
}

TEST(LaunchShape, TheLaunchsOwnPrivateCopiesCountWithTheKernelsLocals) {
  const KernelTraits kernel = kernel_that_needs({.heap_bytes_per_thread = 40 * kKiB});
  EXPECT_EQ(shape_on_gpu(kernel, {.heap_bytes_per_thread = 60 * kKiB}).thread_count(), 10U);
  EXPECT_EQ(shape_on_gpu(kernel, {.heap_bytes_per_thread = uint64_t{1} << 32}).thread_count(), 1U);
  const LaunchRequest request = {
      .threads = {1}, .trip_count = 4000, .heap_bytes_per_team = 60 * kKiB};
  EXPECT_EQ(shape_on_gpu(kernel, request).block_count(), 10U);
}

TEST(LaunchShape, TheHeapLimitsNoTeamsIfAllThatAreResidentFit) {
  const KernelTraits kernel = kernel_that_needs({.heap_bytes_per_team = 20 * kKiB});
  EXPECT_EQ(shape_on_gpu(kernel, {.threads = {4}, .trip_count = 4000}).block_count(), 1000U);
}

TEST(LaunchShape, TheHeapDoesNotOverruleNumTeams) {
  const KernelTraits kernel = kernel_that_needs({.heap_bytes_per_team = 500 * kKiB});
  EXPECT_EQ(shape_on_gpu(kernel, {.teams = {7}}).block_count(), 7U);
}

}  // namespace
}  // namespace gantry
