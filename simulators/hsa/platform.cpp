#include "simulators/hsa/platform.h"

#include <algorithm>
#include <cstdlib>

#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

Result<const Chip*> find_chip(std::string_view name, bool apu) {
  const auto* chip = std::ranges::find(kChips, name, &Chip::name);
  if (chip == kChips.end()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "cannot simulate '{}': the chips are gfx90a, gfx942 and gfx1100", name);
  }
  if (apu && chip->apu_pci_id == 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "no APU has a {}: use gfx942", name);
  }
  return chip;
}

}  // namespace

Result<Platform> Platform::read(const Options& common) {
  Platform found;
  GANTRY_ASSIGN(found.apu, kEnvironment.number(kApuVariable, 0, 0, 1));
  GANTRY_ASSIGN(found.no_peer_access, kEnvironment.number(kNoPeerAccessVariable, 0, 0, 1));
  GANTRY_ASSIGN(found.lists_generic_isa, kEnvironment.number(kGenericIsaVariable, 0, 0, 1));
  GANTRY_ASSIGN(found.locks_in_place, kEnvironment.number(kSvmVariable, 0, 0, 1));
  GANTRY_ASSIGN(found.compute_units, kEnvironment.number(kComputeUnitsVariable, found.compute_units,
                                                         1, kMaxComputeUnits));
  GANTRY_ASSIGN(found.memory_mib,
                kEnvironment.number(kMemoryVariable, found.memory_mib, 1, kMaxMemoryMiB));

  std::vector<const Chip*> chips;
  for (const std::string& name : common.archs) {
    GANTRY_ASSIGN(const Chip* chip, find_chip(name, found.apu));
    chips.push_back(chip);
  }
  if (chips.empty()) {
    chips.push_back(*find_chip(found.apu ? "gfx942" : "gfx90a", found.apu));
  }
  for (unsigned index = 0; index < common.devices; ++index) {
    found.gpus.push_back(chips[index % chips.size()]);
  }
  // The driver gives a process one mode for all its GPUs.
  const char* xnack = std::getenv("HSA_XNACK");
  found.xnack = xnack != nullptr && std::string_view(xnack) == "1" &&
                std::ranges::all_of(found.gpus, &Chip::has_xnack);
  GANTRY_TRY(check_waivers(common, kRules));
  return found;
}

}  // namespace gantry::sim::hsa
