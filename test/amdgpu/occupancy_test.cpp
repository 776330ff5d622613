#include "plugins-nextgen/amdgpu/occupancy.h"

#include <gtest/gtest.h>

namespace gantry::amdgpu {
namespace {

constexpr uint32_t kUnitShared = 64 * kKiB;

KernelMetadata kernel_with(uint32_t vector_registers, uint32_t scalar_registers = 16,
                           uint32_t shared_bytes = 0) {
  return {.shared_bytes = shared_bytes,
          .wave_size = 64,
          .vector_registers = vector_registers,
          .scalar_registers = scalar_registers};
}

uint32_t blocks_of(const KernelMetadata& kernel, uint32_t threads, uint32_t dynamic = 0) {
  return blocks_per_unit("gfx90a", kUnitShared, kernel, threads, dynamic);
}

// A block of 256 threads puts one wave on each SIMD.
TEST(Occupancy, FallsWithRegisters) {
  for (auto [registers, waves] : {std::pair{0, 8},
                                  {64, 8},
                                  {65, 7},
                                  {72, 7},
                                  {80, 6},
                                  {96, 5},
                                  {128, 4},
                                  {129, 3},
                                  {256, 2},
                                  {512, 1}}) {
    EXPECT_EQ(blocks_of(kernel_with(registers), 256), waves) << registers;
  }
  EXPECT_EQ(blocks_of(kernel_with(8, 102), 256), 7);
}

TEST(Occupancy, CountsStaticAndDynamicSharedMemory) {
  EXPECT_EQ(blocks_of(kernel_with(8, 16, 16 * kKiB), 256), 4);
  EXPECT_EQ(blocks_of(kernel_with(8, 16, 16 * kKiB), 256, 1), 3);
}

TEST(Occupancy, CountsWholeWaves) {
  EXPECT_EQ(blocks_of(kernel_with(8), 1), 32);
  EXPECT_EQ(blocks_of(kernel_with(8), 65), 16);
  EXPECT_EQ(blocks_of(kernel_with(8), 1024), 2);
}

TEST(Occupancy, IsUnknownForOtherChips) {
  EXPECT_EQ(blocks_per_unit("gfx1100", kUnitShared, kernel_with(8), 256, 0), GANTRY_UNKNOWN);
}

}  // namespace
}  // namespace gantry::amdgpu
