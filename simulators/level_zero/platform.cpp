#include "simulators/level_zero/platform.h"

#include <algorithm>
#include <cstdlib>

#include "simulators/level_zero/rules.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

template <class Item, size_t N>
Result<const Item*> find_named(const std::array<Item, N>& items, std::string_view name,
                               std::string_view kind) {
  std::vector<std::string_view> names;
  for (const Item& item : items) {
    if (item.name == name) {
      return &item;
    }
    names.push_back(item.name);
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "cannot simulate {}: the {} are {}", in_quotes(name),
               kind, join(names, ", "));
}

// The mask lists DEVICE or DEVICE.TILE, in any order. An item that names nothing selects nothing.
std::vector<uint32_t> visible_tiles(std::string_view mask, uint32_t device, const Chip& chip) {
  std::vector<uint32_t> tiles;
  for (uint32_t tile = 0; tile < std::max(chip.sub_devices, 1U); ++tile) {
    auto selects = [&](std::string_view item) {
      std::vector<std::string_view> parts = split(trim(item), '.');
      return parse_number(parts[0]) == device &&
             (parts.size() == 1 || (parts.size() == 2 && parse_number(parts[1]) == tile));
    };
    if (mask.empty() || std::ranges::any_of(split(mask, ','), selects)) {
      tiles.push_back(tile);
    }
  }
  return tiles;
}

}  // namespace

Result<Platform> Platform::read(const Options& common) {
  Platform found;
  GANTRY_TRY(check_waivers(common, kRules));
  GANTRY_ASSIGN(found.no_peer_access, kEnvironment.number(kNoPeerAccessVariable, 0, 0, 1));
  GANTRY_ASSIGN(found.compute_units, kEnvironment.number(kComputeUnitsVariable, found.compute_units,
                                                         1, kMaxComputeUnits));
  GANTRY_ASSIGN(found.memory_mib,
                kEnvironment.number(kMemoryVariable, found.memory_mib, 1, kMaxMemoryMiB));
  if (std::string_view name = kEnvironment.text(kDriverVariable); !name.empty()) {
    GANTRY_ASSIGN(found.generation, find_named(kGenerations, name, "drivers"));
  }

  std::vector<const Chip*> chips;
  for (const std::string& name : common.archs) {
    GANTRY_ASSIGN(const Chip* chip, find_named(kChips, name, "chips"));
    chips.push_back(chip);
  }
  if (chips.empty()) {
    chips.push_back(kChips.data());
  }
  const char* mask = std::getenv("ZE_AFFINITY_MASK");
  for (uint32_t index = 0; index < common.devices; ++index) {
    const Chip* chip = chips[index % chips.size()];
    std::vector<uint32_t> tiles = visible_tiles(mask != nullptr ? mask : "", index, *chip);
    if (!tiles.empty()) {
      found.gpus.push_back({chip, index, std::move(tiles)});
    }
  }
  return found;
}

}  // namespace gantry::sim::ze
