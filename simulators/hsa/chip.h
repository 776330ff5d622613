// The GPUs that can be simulated.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gantry::sim::hsa {

struct Chip {
  std::string_view name;
  uint8_t elf_machine;  // the low byte of a code object's e_flags
  std::string_view generic_name;
  uint8_t generic_elf_machine;
  uint32_t pci_id;
  uint32_t apu_pci_id;  // 0 if the chip is in no APU
  uint64_t realtime_hz;
  bool presets_flat_scratch;
  bool drops_fine_grained_float_atomics;
};

inline constexpr std::array kChips{
    Chip{"gfx90a", 0x3f, "", 0, 0x7408, 0, 25'000'000, false, true},
    Chip{"gfx942", 0x4c, "gfx9-4-generic", 0x5f, 0x74a1, 0x74a0, 100'000'000, true, false},
};

constexpr uint32_t kMaxGroupSize = 1024;
constexpr uint32_t kMaxLdsBytes = 65536;
constexpr uint32_t kMaxPrivateBytes = 131056;
constexpr uint32_t kWavesPerComputeUnit = 32;

}  // namespace gantry::sim::hsa
