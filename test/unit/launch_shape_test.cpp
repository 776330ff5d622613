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

}  // namespace
}  // namespace gantry
