#include "plugins-nextgen/amdgpu/occupancy.h"

#include <algorithm>

namespace gantry::amdgpu {
namespace {

constexpr uint64_t kSimdsPerUnit = 4;
constexpr uint64_t kWavesPerSimd = 8;
constexpr uint64_t kVectorRegisters = 512;  // of a lane, the accumulators included
constexpr uint64_t kVectorGranule = 8;
constexpr uint64_t kScalarRegisters = 800;
constexpr uint64_t kSharedGranule = 512;
constexpr uint64_t kBarriersPerUnit = 16;  // a block of one wave needs none

}  // namespace

uint32_t blocks_per_unit(std::string_view processor, uint32_t unit_shared_bytes,
                         const KernelMetadata& kernel, uint32_t threads,
                         uint32_t dynamic_shared_bytes) {
  if (processor != "gfx90a" && !processor.starts_with("gfx94") && processor != "gfx950") {
    return GANTRY_UNKNOWN;
  }
  const uint64_t waves_per_simd =
      std::min({kWavesPerSimd,
                kVectorRegisters / align_up(std::max(kernel.vector_registers, 1U), kVectorGranule),
                kScalarRegisters / std::max(kernel.scalar_registers, 1U)});
  const uint64_t waves_per_block = divide_up(threads, kernel.wave_size);
  uint64_t blocks = waves_per_simd * kSimdsPerUnit / waves_per_block;
  if (waves_per_block > 1) {
    blocks = std::min(blocks, kBarriersPerUnit);
  }
  if (const uint64_t shared = uint64_t{kernel.shared_bytes} + dynamic_shared_bytes; shared > 0) {
    blocks = std::min(blocks, unit_shared_bytes / align_up(shared, kSharedGranule));
  }
  return blocks;
}

}  // namespace gantry::amdgpu
