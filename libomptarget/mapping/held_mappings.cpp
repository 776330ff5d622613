#include "libomptarget/mapping/held_mappings.h"

namespace gantry {
namespace {

bool is_mapped(const MapItem& item) {
  return item.role == MapItem::Role::kMapped;
}

// Whether counts alone decide what it does at the exit, and one range says what it would copy.
bool is_plain(const MapItem& item) {
  return !item.has(abi::kDelete | abi::kHold) &&
         !(item.has(abi::kFrom) && (item.has(abi::kAlways) || item.rect_count > 0));
}

Mapping* counted_slot(const MapItem& item) {
  Mapping* slot = item.slot_mapping;
  return slot != nullptr && slot->kind == Mapping::Kind::kPointerSlot ? slot : nullptr;
}

}  // namespace

bool HeldMappings::is_made_by(const MapPlan& plan, const Mapping* mapping) {
  const auto made = std::span(plan.retained_).first(plan.made_count_);
  return std::ranges::find(made, mapping) != made.end();
}

// Other threads rely on an upload to a mapping that was there, since the table says it is done.
bool HeldMappings::can_take_over_region(const MapPlan& plan, const MapItems& items) {
  auto stays = [&](const MapItem& item) {
    return !is_mapped(item) ||
           (is_plain(item) && !(item.has(abi::kFrom) && is_made_by(plan, item.mapping)));
  };
  return std::ranges::all_of(items.items, stays) &&
         std::ranges::all_of(plan.upload.items, &Transfer::Item::allocation_is_new) &&
         std::ranges::all_of(plan.upload.pointers, &Transfer::Pointer::allocation_is_new);
}

size_t HeldMappings::new_bytes(const MapPlan& plan) {
  size_t bytes = 0;
  for (const Placement& placement : plan.placements_) {
    bytes += placement.storage->block.bytes;
  }
  return bytes;
}

HeldMappings::Held& HeldMappings::hold(Mapping& mapping) {
  auto found = std::ranges::lower_bound(held_, &mapping, {}, &Held::mapping);
  if (found == held_.end() || found->mapping != &mapping) {
    found = held_.insert(found, {&mapping});
    ++mapping.users;
    plan_.retained_.push_back(&mapping);
  }
  return *found;
}

HeldMappings::Held& HeldMappings::count(Mapping& mapping) {
  Held& held = hold(mapping);
  if (!std::exchange(held.is_counted, true)) {
    ++mapping.references;
    items_.items.push_back({.role = MapItem::Role::kMapped,
                            .base = mapping.base,
                            .begin = mapping.host.begin,
                            .bytes = mapping.host.bytes(),
                            .mapping = &mapping});
  }
  return held;
}

bool HeldMappings::is_counted(const Mapping& mapping) const {
  const auto found = std::ranges::lower_bound(held_, &mapping, {}, &Held::mapping);
  return found != held_.end() && found->mapping == &mapping && found->is_counted;
}

void HeldMappings::count_items(const MapItems& items, const MapPlan* maker) {
  auto was_there = [&](const Mapping* mapping) {
    return mapping != nullptr && (maker == nullptr || !is_made_by(*maker, mapping));
  };
  for (const MapItem& item : items.items) {
    if (!is_mapped(item)) {
      continue;
    }
    if (Mapping* slot = counted_slot(item); was_there(slot)) {
      count(*slot);
    }
    if (!was_there(item.mapping) || !MapPlan::is_counted(item, *item.mapping)) {
      continue;
    }
    Held& held = count(*item.mapping);
    if (item.has(abi::kFrom) && item.bytes > 0 &&
        std::exchange(held.returning, item.range()) != item.range()) {
      items_.items.push_back({.role = item.role,
                              .flags = abi::kFrom,
                              .base = item.base,
                              .begin = item.begin,
                              .bytes = item.bytes,
                              .name = item.name,
                              .mapping = item.mapping});
    }
  }
}

void HeldMappings::take_over_region(const Access& access, MapPlan& plan, MapItems& items) {
  count_items(items, &plan);
  plan.leave(items, access);
  const auto made_end = plan.retained_.begin() + static_cast<ptrdiff_t>(plan.made_count_);
  plan_.retained_.insert(plan_.retained_.end(), plan.retained_.begin(), made_end);
  plan.retained_.erase(plan.retained_.begin(), made_end);
  plan_.private_storage_.insert(plan_.private_storage_.end(), plan.private_storage_.begin(),
                                plan.private_storage_.end());
  plan.private_storage_.clear();
  take_over_update(access, plan);
}

void HeldMappings::take_over_update(const Access& access, MapPlan& plan) {
  for (Mapping* mapping : plan.retained_) {
    hold(*mapping);
  }
  plan.release(access);
}

bool HeldMappings::try_take_over_exit(const Access& access, MapPlan& plan, MapItems& items,
                                      bool ends_data_region) {
  auto stays = [&](const Mapping* mapping) {
    return mapping == nullptr || mapping->is_permanent() ||
           mapping->references > (is_counted(*mapping) ? 2 : 1);
  };
  plan.begin(access);
  for (MapItem& item : items.items) {
    if (is_mapped(item) &&
        !(is_plain(item) && plan.look_up_exit_item(item, ends_data_region).ok() &&
          stays(item.mapping) && stays(counted_slot(item)))) {
      return false;
    }
  }
  count_items(items, nullptr);
  return true;
}

void HeldMappings::leave(const Access& access) {
  plan_.exit_region(access, items_);
  items_.items.clear();
  held_.clear();
}

}  // namespace gantry
