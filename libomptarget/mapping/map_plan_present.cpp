// A short way through the rules, for the commonest region of all: one that finds its data present
// and leaves it so. It has no effect that `enter` and `exit_region` would not have.
#include "libomptarget/abi/source_names.h"
#include "libomptarget/mapping/map_plan.h"
#include "support/settings.h"

namespace gantry {
namespace {

using Role = MapItem::Role;

// False if the item could make, copy or attach anything.
bool find_present(const MappingTable& table, MapItem& item) {
  constexpr uint64_t kNeedsAllRules =
      abi::kAlways | abi::kDelete | abi::kPointerAndObject | abi::kReturnParameter | abi::kHold;
  item.device_base = item.base;
  if (item.has(kNeedsAllRules)) {
    return false;
  }
  // A pointer is attached only beside a new mapping.
  if (item.role != Role::kMapped) {
    return item.role == Role::kLiteral || item.role == Role::kAttach;
  }
  item.mapping =
      item.bytes == 0 ? table.find_for_pointer(item.begin) : table.find_containing(item.range());
  if (item.mapping == nullptr) {
    return false;
  }
  item.device_base = item.mapping->translate(item.base);
  return true;
}

}  // namespace

bool MapPlan::enter_present(const Access& access, MapItems& items) {
  if (environment_.uses_host_memory() || info_wanted(kInfoFoundPresent) ||
      settings().is_on(Setting::kAttachAlways)) {
    return false;
  }
  for (MapItem& item : items.items) {
    if (!find_present(access.table(), item)) {
      return false;
    }
  }
  begin(access);
  pack_ = {};
  for (const MapItem& item : items.items) {
    if (item.mapping != nullptr && !item.mapping->visit.seen) {
      hold(*item.mapping);
      ++item.mapping->references;
    }
  }
  end_visits();
  return true;
}

bool MapPlan::leave_present(const Access& access) {
  auto stays = [](const Mapping* mapping) {
    return mapping->present && mapping->references > (mapping->is_permanent() ? 0 : 1);
  };
  if (!std::ranges::all_of(held_, stays)) {
    return false;
  }
  for (Mapping* mapping : held_) {
    --mapping->references;
  }
  release(access);
  return true;
}

}  // namespace gantry
