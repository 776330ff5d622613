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

// A block of 64 threads has one wave of 32 for each of a unit's two SIMDs.
TEST(Occupancy, OfRadeonsFallsWithRegistersAndSharedMemory) {
  auto blocks = [](const char* chip, uint32_t registers, uint32_t threads, uint32_t shared = 0) {
    KernelMetadata kernel = kernel_with(registers, 106);
    kernel.wave_size = 32;
    return blocks_per_unit(chip, kUnitShared, kernel, threads, shared);
  };
  for (auto [registers, waves] : {std::pair{96, 16}, {97, 12}, {144, 10}, {192, 8}, {256, 5}}) {
    EXPECT_EQ(blocks("gfx1100", registers, 64), waves) << registers;
  }
  for (const char* chip : {"gfx1030", "gfx1102"}) {
    EXPECT_EQ(blocks(chip, 64, 64), 16);
    EXPECT_EQ(blocks(chip, 65, 64), 12);
  }
  EXPECT_EQ(blocks("gfx1100", 8, 64, 16 * kKiB), 4);
  EXPECT_EQ(blocks("gfx1100", 8, 1024), 1);
  EXPECT_EQ(blocks("gfx1100", 192, 1024), 1);
  EXPECT_EQ(blocks("gfx1100", 193, 1024), 0);
  EXPECT_EQ(blocks_per_unit("gfx1100", kUnitShared, kernel_with(97), 128, 0), 7);
}

TEST(Occupancy, IsUnknownForOtherChips) {
  EXPECT_EQ(blocks_per_unit("gfx906", kUnitShared, kernel_with(8), 256, 0), GANTRY_UNKNOWN);
}

}  // namespace
}  // namespace gantry::amdgpu
