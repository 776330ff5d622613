#include "plugins-nextgen/amdgpu/occupancy.h"

#include <algorithm>

namespace gantry::amdgpu {
namespace {

// Over which the waves of a block are spread. A Radeon has them in a pair of compute units.
constexpr uint64_t kSimds = 4;
constexpr uint64_t kSharedGranule = 512;
constexpr uint64_t kBarriersPerUnit = 16;  // a block of one wave needs none

struct Design {
  std::string_view prefix;  // of the processor's name
  uint64_t units;           // that hold the four SIMDs
  uint64_t waves_per_simd;
  // For a lane of a wave of 64, the accumulators included. A wave of 32 has twice as many.
  uint64_t vector_registers;
  uint64_t vector_granule;
  uint64_t scalar_registers = UINT64_MAX;
};

// The first that matches counts.
constexpr Design kDesigns[] = {
    {"gfx90a", 1, 8, 512, 8, 800}, {"gfx94", 1, 8, 512, 8, 800}, {"gfx950", 1, 8, 512, 8, 800},
    {"gfx103", 2, 16, 512, 8},     {"gfx1100", 2, 16, 768, 12},  {"gfx1101", 2, 16, 768, 12},
    {"gfx1151", 2, 16, 768, 12},   {"gfx110", 2, 16, 512, 8},    {"gfx115", 2, 16, 512, 8},
    {"gfx120", 2, 16, 768, 12},
};

}  // namespace

uint32_t blocks_per_unit(std::string_view processor, uint32_t unit_shared_bytes,
                         const KernelMetadata& kernel, uint32_t threads,
                         uint32_t dynamic_shared_bytes) {
  const Design* design = std::ranges::find_if(
      kDesigns, [&](const Design& each) { return processor.starts_with(each.prefix); });
  if (design == std::end(kDesigns)) {
    return GANTRY_UNKNOWN;
  }
  const uint64_t scale = 64 / kernel.wave_size;
  const uint64_t granule = design->vector_granule * scale;  // not always a power of two
  const uint64_t vector_registers =
      divide_up(std::max(kernel.vector_registers, 1U), granule) * granule;
  const uint64_t waves_per_simd =
      std::min({design->waves_per_simd, design->vector_registers * scale / vector_registers,
                design->scalar_registers / std::max(kernel.scalar_registers, 1U)});
  const uint64_t waves_per_block = divide_up(threads, kernel.wave_size);
  uint64_t blocks = waves_per_simd * kSimds / waves_per_block;
  if (waves_per_block > 1) {
    blocks = std::min(blocks, kBarriersPerUnit * design->units);
  }
  if (const uint64_t shared = uint64_t{kernel.shared_bytes} + dynamic_shared_bytes; shared > 0) {
    blocks = std::min(blocks, unit_shared_bytes * design->units / align_up(shared, kSharedGranule));
  }
  // A block that fills a pair of units still runs, which 0 would deny.
  return blocks == 1 ? 1 : blocks / design->units;
}

}  // namespace gantry::amdgpu
