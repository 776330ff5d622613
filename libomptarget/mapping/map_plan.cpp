// What every construct shares, and the rules for leaving and updating.
#include "libomptarget/mapping/map_plan.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/diagnostics/info.h"

namespace gantry {

using Role = MapItem::Role;

namespace {

std::string array_of(const char* name) {
  const std::string expression = expression_of(name);
  return expression.substr(0, expression.find('['));
}

// What the program may have meant: another part of the array, or the array before it was moved.
const Mapping* find_relative(const MappingTable& table, uintptr_t base, const char* name) {
  const std::string array = array_of(name);
  const Mapping* part = nullptr;
  const Mapping* namesake = nullptr;
  table.for_each([&](const Mapping& mapping) {
    if (mapping.base == base) {
      part = &mapping;
    } else if (namesake == nullptr && !array.empty() && array_of(mapping.name) == array) {
      namesake = &mapping;
    }
  });
  return part != nullptr ? part : namesake;
}

}  // namespace

void MapPlan::begin(const Access& access) {
  table_ = &access.table();
  host_mappings_ = environment_.uses_host_memory() ? &access.host_mappings() : nullptr;
  if (host_mappings_ != nullptr) {
    host_mappings_->begin_construct();
  }
  upload.clear();
  download.clear();
  pending.reset();
}

bool MapPlan::were_new_mappings_shared() const {
  return std::ranges::any_of(std::span(retained_).first(made_count_), [](const Mapping* mapping) {
    return mapping->was_shared || mapping->address_was_given;
  });
}

void MapPlan::clear_marks() {
  for (Mapping* mapping : retained_) {
    mapping->marks = {};
  }
}

void MapPlan::release(const Access& access) {
  for (Mapping* mapping : retained_) {
    access.table().release(*mapping, access.freed());
  }
  for (Storage* storage : private_storage_) {
    access.table().release(*storage, access.freed());
  }
  retained_.clear();
  private_storage_.clear();
}

void MapPlan::note(Operation::Kind kind, const char* name, AddressRange host, uintptr_t device) {
  const DeviceHandle& handle = environment_.device().handle();
  journal->push_back({kind,
                      keep_for_good(expression_of(name)),
                      {nullptr, host.begin},
                      {&handle, device},
                      host.bytes()});
}

void MapPlan::note_copy(const Transfer& transfer, const char* name, AddressRange host,
                        uintptr_t device, bool is_due_to_mapping) {
  note(Operation::Kind::kCopy, name, host, device);
  Operation& noted = journal->back();
  noted.is_due_to_mapping = is_due_to_mapping;
  if (&transfer == &download) {
    std::swap(noted.from, noted.to);
  }
}

void MapPlan::copy(Transfer& transfer, const Mapping& mapping, AddressRange range,
                   const char* name) {
  if (range.bytes() == 0) {
    return;
  }
  range = range.intersection(mapping.host);
  if (mapping.has_gaps && !mapping.marks.made) [[unlikely]] {
    copy_between_gaps(transfer, mapping, range, name);
  } else {
    copy_whole(transfer, mapping, range, name);
  }
}

void MapPlan::copy_whole(Transfer& transfer, const Mapping& mapping, AddressRange range,
                         const char* name) {
  if (&transfer == &upload) {
    table_->refresh_descriptors(range);
  }
  const void* allocation = mapping.allocation();
  transfer.items.push_back(
      {range.begin, mapping.translate(range.begin), range.bytes(), allocation, mapping.marks.made});
  table_->for_each_attachment(range, [&](uintptr_t slot, uintptr_t value) {
    transfer.pointers.push_back({mapping.translate(slot), value, allocation, mapping.marks.made});
  });
  pending.add(range);
  if (journal != nullptr) [[unlikely]] {
    const bool ends = &transfer == &download && mapping.is_unreferenced();
    note_copy(transfer, name, range, mapping.translate(range.begin), mapping.marks.made || ends);
  }
  if (info_wanted(kInfoCopies)) {
    inform(device_number(), "copying {} {} the device", describe_variable(name, range),
           &transfer == &upload ? "to" : "from");
  }
}

Status MapPlan::overlap_error(const MapItem& item, const Mapping& mapping) {
  return error(GANTRY_ERROR_INVALID_ARGUMENT,
               "{} overlaps {}, but does not lie within it; map the larger range first, or unmap "
               "the other",
               describe_variable(item.name, item.range()), describe_mapping(mapping));
}

Status MapPlan::check_presence(AddressRange range, uintptr_t base, uint64_t flags,
                               const char* name) const {
  if (environment_.uses_host_memory()) {
    return {};
  }
  const Mapping* mapping =
      range.bytes() == 0 ? table_->find_for_pointer(range.begin) : table_->find_overlap(range);
  if (mapping == nullptr) {
    const Mapping* relative = find_relative(*table_, base, name);
    return error(
        GANTRY_ERROR_NOT_FOUND, "{} has the 'present' modifier, but is not mapped{}",
        describe_variable(name, range),
        relative != nullptr ? "; the nearest match is " + describe_mapping(*relative) : "");
  }
  if (range.bytes() > 0 && !mapping->host.contains(range) && (flags & abi::kImplicit) == 0) {
    return error(GANTRY_ERROR_NOT_FOUND,
                 "{} has the 'present' modifier, but only a part of it is mapped: {}",
                 describe_variable(name, range), describe_mapping(*mapping));
  }
  return {};
}

// ---- Leaving ------------------------------------------------------------------------------------

Status MapPlan::look_up_exit_item(MapItem& item, bool ends_data_region) {
  GANTRY_TRY(require_present(item.range(), item.base, item.flags, item.name));
  item.mapping =
      item.bytes == 0 ? table_->find_for_pointer(item.begin) : table_->find_overlap(item.range());
  if (item.mapping != nullptr && item.bytes > 0 && !item.mapping->host.contains(item.range()) &&
      !item.has(abi::kImplicit)) {
    if (ends_data_region) {
      // The item was whole when the construct began, so this part has been mapped anew by another.
      item.mapping = nullptr;
    } else if (item.has(abi::kFrom)) {
      // Releasing by a larger section loses nothing, but copying it back would.
      return overlap_error(item, *item.mapping);
    }
  }
  if (item.slot != 0) {
    item.slot_mapping = table_->find_containing(item.slot_range());
  }
  return {};
}

Status MapPlan::exit(const Access& access, MapItems& items, bool ends_data_region) {
  begin(access);
  for (MapItem& item : items.items) {
    if (item.role == Role::kMapped) {
      GANTRY_TRY(look_up_exit_item(item, ends_data_region));
    }
  }
  for (const MapItem& item : items.items) {
    for (Mapping* mapping : {item.mapping, item.slot_mapping}) {
      if (mapping != nullptr) {
        retain(*mapping);
      }
    }
  }
  leave(items, access);
  return {};
}

void MapPlan::exit_region(const Access& access, MapItems& items) {
  begin(access);
  leave(items, access);
}

bool MapPlan::exit_would_only_count(const MapItems& items) const {
  auto stays = [](const Mapping* mapping) {
    return mapping->is_permanent() || mapping->references > 1;
  };
  auto ignores_counts = [](const MapItem& item) { return item.has(abi::kAlways | abi::kDelete); };
  return std::ranges::all_of(retained_, stays) && std::ranges::none_of(items.items, ignores_counts);
}

void MapPlan::leave(MapItems& items, const Access& access) {
  auto uncount = [&](Mapping& mapping, const MapItem& item) {
    uint32_t& count = item.has(abi::kHold) ? mapping.holds : mapping.references;
    if (first_count(mapping, item) && count > 0) {
      --count;
    }
    if (item.has(abi::kDelete) && !passes_through(item, mapping)) {
      count = 0;
    }
  };
  for (const MapItem& item : items.items) {
    if (item.role != Role::kMapped) {
      continue;
    }
    if (item.mapping != nullptr) {
      uncount(*item.mapping, item);
    } else if (host_mappings_ != nullptr && item.bytes > 0) {
      host_mappings_->release(item.range(), item.has(abi::kDelete));
    }
    if (item.slot_mapping != nullptr && item.slot_mapping->kind == Mapping::Kind::kPointerSlot) {
      uncount(*item.slot_mapping, item);
    }
  }

  // Another thread may have deleted a region's mapping while its kernel ran.
  for (const MapItem& item : items.items) {
    const Mapping* mapping = item.role == Role::kMapped ? item.mapping : nullptr;
    if (mapping != nullptr && mapping->present && item.has(abi::kFrom) &&
        (mapping->is_unreferenced() || item.has(abi::kAlways))) {
      copy_item(download, items, item);
    }
  }
  for (Mapping* mapping : retained_) {
    if (mapping->present && mapping->is_unreferenced()) {
      if (info_wanted(kInfoMappingChanges)) {
        inform(device_number(), "unmapping {}", describe_variable(mapping->name, mapping->host));
      }
      if (journal != nullptr) [[unlikely]] {
        note(Operation::Kind::kFree, mapping->name, mapping->host, mapping->device);
      }
      table_->remove(*mapping, access.freed());
    }
  }
  clear_marks();
}

// ---- Updating -----------------------------------------------------------------------------------

Status MapPlan::update(const Access& access, MapItems& items, const abi::Ident* where) {
  begin(access);
  // The entries that merely group a struct's members move nothing.
  auto moves = [](const MapItem& item) {
    return item.role == Role::kMapped && item.has(abi::kTo | abi::kFrom);
  };
  for (const MapItem& item : items.items) {
    if (moves(item)) {
      GANTRY_TRY(require_present(item.range(), item.base, item.flags, item.name));
    }
  }
  for (const StridedItem& item : items.strided) {
    GANTRY_TRY(require_present(item.extent(), item.rect.from, item.flags, item.name));
  }

  for (const MapItem& item : items.items) {
    if (moves(item) && item.bytes > 0 && item.rect_count == 0) {
      const size_t copied = update_range(item.range(), item.flags, item.name);
      if (copied > 0 && copied < item.bytes) {
        warn_of_edge(access, item.range(), item.name, where);
      }
    }
  }
  update_strided(access, items.strided, where);
  clear_marks();
  return {};
}

void MapPlan::warn_of_edge(const Access& access, AddressRange range, const char* name,
                           const abi::Ident* where) const {
  const Mapping* mapping = table_->find_overlap(range);
  // Without debug information, constructs share one location and items have no name.
  if (mapping == nullptr ||
      !access.is_first_warning(where, name != nullptr ? as_address(name) : mapping->host.begin)) {
    return;
  }
  const std::string location = describe_location(where);
  log(GANTRY_LOG_WARN,
      "{}{}target update of {} overlaps the edge of {}; only what is mapped is copied", location,
      location.empty() ? "" : ": ", describe_variable(name, range), describe_mapping(*mapping));
}

size_t MapPlan::update_range(AddressRange range, uint64_t flags, const char* name) {
  size_t copied = 0;
  for (Mapping* mapping = table_->find_overlap(range); mapping != nullptr;) {
    retain(*mapping);
    copy((flags & abi::kTo) != 0 ? upload : download, *mapping, range, name);
    copied += range.intersection(mapping->host).bytes();
    const AddressRange rest = {mapping->host.end, range.end};
    mapping = rest.begin < rest.end ? table_->find_overlap(rest) : nullptr;
  }
  return copied;
}

}  // namespace gantry
