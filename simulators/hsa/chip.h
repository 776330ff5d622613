// The GPUs that can be simulated.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gantry::sim::hsa {

enum class Generation : uint8_t { kGfx9, kGfx11 };

struct Chip {
  std::string_view name;
  Generation generation;
  uint8_t elf_machine;  // the low byte of a code object's e_flags
  std::string_view generic_name;
  uint8_t generic_elf_machine;
  uint32_t pci_id;
  uint32_t apu_pci_id;  // 0 if the chip is in no APU
  uint64_t realtime_hz;
  uint32_t wave_size;  // that of its agent; on gfx11 a kernel may ask for 64
  uint32_t simds_per_unit;
  bool has_xnack;
  bool has_sram_ecc;
  bool presets_flat_scratch;
  // It loses floating-point atomics in fine-grained memory, and those that PCIe lacks in the
  // fine-grained memory of the host or a peer.
  bool drops_atomics;
};

inline constexpr std::array kChips{
    Chip{.name = "gfx90a",
         .generation = Generation::kGfx9,
         .elf_machine = 0x3f,
         .pci_id = 0x7408,
         .realtime_hz = 25'000'000,
         .wave_size = 64,
         .simds_per_unit = 4,
         .has_xnack = true,
         .has_sram_ecc = true,
         .drops_atomics = true},
    Chip{.name = "gfx942",
         .generation = Generation::kGfx9,
         .elf_machine = 0x4c,
         .generic_name = "gfx9-4-generic",
         .generic_elf_machine = 0x5f,
         .pci_id = 0x74a1,
         .apu_pci_id = 0x74a0,
         .realtime_hz = 100'000'000,
         .wave_size = 64,
         .simds_per_unit = 4,
         .has_xnack = true,
         .has_sram_ecc = true,
         .presets_flat_scratch = true},
    Chip{.name = "gfx1100",
         .generation = Generation::kGfx11,
         .elf_machine = 0x41,
         .generic_name = "gfx11-generic",
         .generic_elf_machine = 0x54,
         .pci_id = 0x744c,
         .realtime_hz = 100'000'000,
         .wave_size = 32,
         .simds_per_unit = 2,
         .presets_flat_scratch = true,
         .drops_atomics = true},
};

constexpr uint32_t kMaxGroupSize = 1024;
constexpr uint32_t kMaxLdsBytes = 65536;
constexpr uint32_t kMaxPrivateBytes = 131056;
constexpr uint32_t kWavesPerComputeUnit = 32;

}  // namespace gantry::sim::hsa
