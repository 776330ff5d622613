// The rules for entering. All that can fail comes first, and only then does the table change.
#include "compiler/client/fortran_construct.h"
#include "libomptarget/abi/source_names.h"
#include "libomptarget/diagnostics/info.h"
#include "libomptarget/mapping/map_plan.h"
#include "plugins-nextgen/common/memory/memory_choice.h"
#include "support/settings.h"

namespace gantry {

using Role = MapItem::Role;

Status MapPlan::enter(const Access& access, MapItems& items, const abi::Ident* where,
                      InPlace in_place) {
  begin(access);
  needs_.clear();
  placements_.clear();
  pack_ = {};
  for (MapItem& item : items.items) {
    if (item.role == Role::kMapped) {
      GANTRY_TRY(look_up(items, item));
    }
  }
  GANTRY_TRY(merge_needs());
  made_count_ = placements_.size();
  for (const MapItem& item : items.items) {
    if (item.is_private()) {
      const uintptr_t base = item.role == Role::kPrivate ? item.base : item.slot;
      placements_.push_back({item.range(), base, abi::kTo, item.name});
    }
  }
  if (!placements_.empty()) {
    Allocator& allocator = environment_.allocator();
    const bool stays = is_to_stay_in_place(items, in_place);
    Device& device = environment_.device();
    Allocator& for_pack = stays ? device.memory(host_memory_kind(device.handle())) : allocator;
    GANTRY_ASSIGN(pack_, assign_storage(placements_, allocator, for_pack, *table_));
    pack_.is_in_place = stays;
  }

  make_mappings(where);
  const auto privates = std::span(placements_).subspan(made_count_);
  auto next_private = privates.begin();
  for (MapItem& item : items.items) {
    item.device_base = item.base;
    if (item.role == Role::kMapped) {
      count_and_translate(item);
    } else if (item.is_private()) {
      fill_private(item, *next_private++);
    }
  }
  for (const MapItem& item : items.items) {
    if (item.slot != 0 && item.has(compiler::kMapDescriptor)) {
      attach_descriptor(item);
    } else if (item.slot != 0 && !item.is_private()) {
      attach(item, privates);
    }
  }
  if (!items.strided.empty()) {
    record_rows(items);
  }
  // After the attachments, so that each copy carries the pointers inside it.
  for (const MapItem& item : items.items) {
    if (item.role == Role::kMapped && item.mapping != nullptr && item.has(abi::kTo) &&
        (item.mapping->marks.made || item.has(abi::kAlways))) {
      copy_item(upload, items, item);
    }
  }
  // A packed upload may reach across any of the new mappings.
  for (size_t i = 0; i < made_count_ && !upload.empty(); ++i) {
    pending.add(placements_[i].host);
  }
  clear_marks();
  return {};
}

void MapPlan::skip(MapItems& items) {
  pack_ = {};
  upload.clear();
  download.clear();
  for (MapItem& item : items.items) {
    item.device_base = item.base;
  }
}

Status MapPlan::look_up(const MapItems& items, MapItem& item) {
  GANTRY_TRY(require_present(item.range(), item.base, item.flags, item.name));
  if (item.slot != 0) {
    item.slot_mapping = table_->find_overlap(item.slot_range());
    if (item.slot_mapping == nullptr && !environment_.uses_host_memory()) {
      needs_.push_back({item.slot_range(), &item, true});
    }
  }
  if (item.bytes == 0) {
    return {};
  }
  item.mapping = table_->find_overlap(item.range());
  // `close` is only a hint, and gives no second copy of what is mapped already.
  const bool stays_on_host = host_mappings_ != nullptr &&
                             (!item.has(abi::kClose) || host_mappings_->overlaps(item.range()));
  if (item.mapping == nullptr && !stays_on_host) {
    needs_.push_back({item.range(), &item, false});
  }
  if (item.mapping != nullptr && item.mapping->has_gaps) [[unlikely]] {
    GANTRY_TRY(check_not_in_gaps(items, item));
  }
  // An implicit map makes do with the part that is there.
  if (item.mapping != nullptr && !item.mapping->host.contains(item.range()) &&
      !item.has(abi::kImplicit)) {
    return overlap_error(item, *item.mapping);
  }
  return {};
}

// A struct and its members, or an array and its elements, become one mapping.
Status MapPlan::merge_needs() {
  auto outermost_first = [](const Need& need) {
    return std::tuple(need.range.begin, ~need.range.end, need.is_for_pointers());
  };
  std::ranges::sort(needs_, {}, outermost_first);
  const Need* outer = nullptr;
  for (Need& need : needs_) {
    const MapItem& item = *need.item;
    if (outer == nullptr || !placements_.back().host.overlaps(need.range)) {
      outer = &need;
      placements_.push_back({need.range, need.for_slot ? item.slot : item.base, 0, item.name});
    }
    Placement& placement = placements_.back();
    if (!placement.host.contains(need.range)) {
      if (item.base != placement.base && !item.has(abi::kImplicit) &&
          !outer->item->has(abi::kImplicit) && item.rect_count == 0 &&
          outer->item->rect_count == 0) {
        return error(GANTRY_ERROR_INVALID_ARGUMENT,
                     "{} overlaps {}, in the same construct, and neither lies within the other",
                     describe_variable(item.name, need.range),
                     describe_variable(placement.name, placement.host));
      }
      placement.host.end = need.range.end;
    }
    placement.flags |= need.for_slot ? abi::kTo : item.flags;
    need.placement = placements_.size() - 1;
  }
  return {};
}

// The kernel may reach a small thing through any item that points into it, and through any pointer
// that is attached to it.
bool MapPlan::is_to_stay_in_place(const MapItems& items, InPlace when) const {
  constexpr size_t kMostThings = 8;
  if (when == InPlace::kNever || when == InPlace::kAlways) {
    return when == InPlace::kAlways;
  }
  auto is_mapped = [&](AddressRange range) {
    return table_->find_overlap(range) != nullptr ||
           std::ranges::any_of(placements_,
                               [&](const Placement& each) { return each.host.overlaps(range); });
  };
  auto is_harmless = [&](const MapItem& item) {
    return item.role == Role::kAttach ? !is_mapped(item.slot_range())
                                      : item.is_hardly_touched && item.slot == 0;
  };
  auto is_hardly_touched = [&](const Placement& placement) {
    return std::ranges::all_of(items.items, [&](const MapItem& item) {
      const bool leads_there =
          item.role != Role::kLiteral && item.begin <= placement.host.end &&
          item.begin + item.bytes >= placement.host.begin &&
          (item.bytes == 0 || item.role == Role::kAttach || item.range().overlaps(placement.host));
      return !leads_there || is_harmless(item);
    });
  };
  size_t things = 0;
  bool is_wanted = false;
  for (const Placement& placement : placements_) {
    if (!is_small(placement)) {
      continue;
    }
    if (++things > kMostThings || !is_hardly_touched(placement)) {
      return false;
    }
    is_wanted |= when != InPlace::kForResults || (placement.flags & abi::kFrom) != 0;
  }
  return is_wanted && std::ranges::none_of(needs_, &Need::for_slot);
}

void MapPlan::make_mappings(const abi::Ident* where) {
  const uint64_t stamp = needs_.empty() ? 0 : encounter.stamp();
  for (const Need& need : needs_) {
    if (need.placement == retained_.size()) {
      const Placement& placement = placements_[need.placement];
      retain(table_->insert({
          .host = placement.host,
          .base = placement.base,
          .device = placement.device,
          .storage = placement.storage,
          .name = placement.name,
          .made_at = where,
          .stamp = stamp,
          .kind = need.is_for_pointers() ? Mapping::Kind::kPointerSlot : Mapping::Kind::kCounted,
          .marks = {.made = true},
      }));
      if (journal != nullptr) [[unlikely]] {
        note(Operation::Kind::kAllocate, placement.name, placement.host, placement.device);
      }
      if (info_wanted(kInfoMappingChanges)) {
        inform(device_number(), "mapping {} to {:#x}",
               describe_variable(placement.name, placement.host), placement.device);
      }
    }
    (need.for_slot ? need.item->slot_mapping : need.item->mapping) = retained_.back();
  }
}

void MapPlan::count_and_translate(MapItem& item) {
  // These waited until now because they may point into what this construct has just mapped.
  if (item.bytes == 0) {
    item.mapping = table_->find_for_pointer(item.begin);
  } else if (item.mapping == nullptr) {
    item.mapping = table_->find_containing(item.range());
    if (item.mapping == nullptr && host_mappings_ != nullptr) {
      host_mappings_->add(item.range());
    }
  }
  if (item.slot != 0 && item.slot_mapping == nullptr) {
    item.slot_mapping = table_->find_containing(item.slot_range());
  }

  auto count = [&](Mapping& mapping) {
    if (first_count(mapping, item)) {
      ++(item.has(abi::kHold) ? mapping.holds : mapping.references);
    }
  };
  if (item.slot_mapping != nullptr) {
    retain(*item.slot_mapping);
    if (item.slot_mapping->kind == Mapping::Kind::kPointerSlot) {
      count(*item.slot_mapping);
    }
  }
  if (Mapping* mapping = item.mapping) {
    retain(*mapping);
    count(*mapping);
    item.device_base = mapping->translate(item.base);
    mapping->address_was_given |= item.returned_base != nullptr;
    if (info_wanted(kInfoFoundPresent) && !mapping->marks.made) {
      inform(device_number(), "{} is present as {}", describe_variable(item.name, item.range()),
             describe_mapping(*mapping));
    }
  }
  if (item.returned_base != nullptr) {
    *item.returned_base = as_pointer(item.device_base);
  }
}

// The host's own value if what it points to is not mapped.
uintptr_t MapPlan::translate_pointer(const MapItem& item) {
  Mapping* target = table_->find_for_pointer(item.begin);
  if (target == nullptr) {
    return item.base;
  }
  retain(*target);
  return target->translate(item.base);
}

void MapPlan::fill_private(MapItem& item, const Placement& placement) {
  ++placement.storage->users;
  private_storage_.push_back(placement.storage);
  const bool is_pointer = item.role == Role::kPrivatePointer;
  item.device_base = placement.device + (placement.base - placement.host.begin);
  const bool has_value = item.bytes > 0 && (is_pointer || item.has(abi::kTo));
  if (has_value) {
    upload.items.push_back(
        {placement.host.begin, placement.device, item.bytes, placement.storage->allocation, true});
  }
  if (journal != nullptr) [[unlikely]] {
    note(Operation::Kind::kAllocate, item.name, placement.host, placement.device);
    if (has_value) {
      note_copy(upload, item.name, placement.host, placement.device, false);
    }
    note(Operation::Kind::kFree, item.name, placement.host, placement.device);
  }
  if (is_pointer) {
    upload.pointers.push_back(
        {placement.device, translate_pointer(item), placement.storage->allocation, true});
  }
}

void MapPlan::attach(const MapItem& item, std::span<const Placement> privates) {
  if (item.role == Role::kCapture) {
    for (const Placement& closure : privates) {
      if (closure.host.contains(item.slot_range())) {
        upload.pointers.push_back({closure.device + (item.slot - closure.host.begin),
                                   translate_pointer(item), closure.storage->allocation, true});
        return;
      }
    }
  }
  // Such an item attaches only where one of its ends is new, so a construct that has mapped nothing
  // is spared both look-ups.
  const bool needs_new_end = item.role == Role::kAttach && !item.has(abi::kAlways) &&
                             !settings().is_on(Setting::kAttachAlways);
  if (needs_new_end && made_count_ == 0 && host_mappings_ == nullptr) {
    return;
  }
  const bool mapped = item.role == Role::kMapped;
  Mapping* container = mapped ? item.slot_mapping : table_->find_overlap(item.slot_range());
  if (container == nullptr || !container->host.contains(item.slot_range())) {
    return;
  }
  Mapping* target = mapped ? item.mapping : table_->find_for_pointer(item.begin);
  if (item.role == Role::kAttach) {
    const bool due = target == nullptr
                         ? environment_.uses_host_memory()
                         : !needs_new_end || container->marks.made || target->marks.made;
    if (!due || encounter.precedes(container->stamp)) {
      return;
    }
  }

  retain(*container);
  if (target == nullptr) {
    table_->detach(item.slot);
    copy(upload, *container, item.slot_range(), item.name);
    return;
  }
  retain(*target);
  uintptr_t base = item.base;
  if (item.role == Role::kAttach) {
    std::memcpy(&base, as_pointer(item.slot), sizeof base);
  }
  set_pointer(*container, item.slot, *target, base);
  // A Fortran descriptor's bounds follow its pointer.
  if (item.role == Role::kAttach && item.bytes > sizeof(void*)) {
    copy(upload, *container, AddressRange::of(item.slot, item.bytes), item.name);
  }
}

// Nothing is copied unless the descriptor or the place of its data has changed.
void MapPlan::attach_descriptor(const MapItem& item) {
  const auto descriptor = AddressRange::of(item.slot, item.bytes);
  Mapping* container = table_->find_containing(descriptor);
  if (container == nullptr || encounter.precedes(container->stamp)) {
    return;
  }
  Mapping* target = item.begin != 0 ? table_->find_for_pointer(item.begin) : nullptr;
  const bool was_attached = table_->is_attached(item.slot);
  // Kernels may have allocated a `declare target` variable themselves.
  const bool may_be_devices =
      item.has(abi::kImplicit) || (container->is_permanent() && item.begin == 0);
  if (may_be_devices && target == nullptr && !was_attached) {
    return;
  }
  retain(*container);
  if (target != nullptr) {
    retain(*target);
    uintptr_t base = 0;
    std::memcpy(&base, as_pointer(item.slot), sizeof base);
    set_pointer(*container, item.slot, *target, base);
  } else {
    table_->detach(item.slot);
  }
  if (!table_->is_current(descriptor) || (target == nullptr && was_attached)) {
    table_->remember_descriptor(descriptor);
    copy_whole(upload, *container, descriptor, item.name);
  }
}

void MapPlan::set_pointer(const Mapping& container, uintptr_t slot, const Mapping& target,
                          uintptr_t base) {
  const uintptr_t value = target.translate(base);
  if (table_->attach(slot, value, target)) {
    upload.pointers.push_back(
        {container.translate(slot), value, container.allocation(), container.marks.made});
    pending.add(AddressRange::of(slot, sizeof value));
  }
}

}  // namespace gantry
