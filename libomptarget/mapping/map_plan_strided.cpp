// The rules for sections with gaps. A motion clause may have one in any language. In Fortran a map
// clause may too: the mapping then spans the section, so that the strides hold on the device, and
// the gaps are never copied back.
#include "libomptarget/abi/source_names.h"
#include "libomptarget/diagnostics/info.h"
#include "libomptarget/mapping/map_plan.h"

namespace gantry {
namespace {

bool holds(const Transfer::Rect& rect, uintptr_t address) {
  const size_t offset = address - rect.from;
  return address >= rect.from && offset / rect.from_pitch < rect.rows &&
         offset % rect.from_pitch < rect.row_bytes;
}

}  // namespace

// Two rows of one matrix have spans that overlap, though they share no element.
Status MapPlan::check_not_in_gaps(const MapItems& items, const MapItem& item) const {
  const Mapping& mapping = *item.mapping;
  auto has_first_of_item = [&](const Transfer::Rect& rect) { return holds(rect, item.begin); };
  auto has_first_of_mapping = [&](const StridedItem& each) {
    return holds(each.rect, mapping.host.begin);
  };
  const bool meets =
      std::ranges::any_of(table_->rows_of(mapping), has_first_of_item) ||
      (item.rect_count == 0 ? item.range().contains(mapping.host.begin)
                            : std::ranges::any_of(items.rects_of(item), has_first_of_mapping));
  return meets ? Status()
               : error(GANTRY_ERROR_INVALID_ARGUMENT,
                       "{} lies between the elements of {}, which is not contiguous; map the "
                       "whole array first",
                       describe_variable(item.name, item.range()), describe_mapping(mapping));
}

// The items that have made a mapping with gaps say what lies between those.
void MapPlan::record_rows(const MapItems& items) {
  auto has_made = [](const MapItem& item) {
    return item.mapping != nullptr && item.mapping->marks.made && item.bytes > 0;
  };
  for (const MapItem& item : items.items) {
    if (has_made(item) && item.rect_count > 0) {
      item.mapping->has_gaps = true;
    }
  }
  for (const MapItem& item : items.items) {
    // An item that only holds components together has no elements of its own.
    if (!has_made(item) || !item.mapping->has_gaps || item.flags == abi::kImplicit) {
      continue;
    }
    std::vector<Transfer::Rect>& rows = table_->rows_of(*item.mapping);
    for (const StridedItem& each : items.rects_of(item)) {
      rows.push_back(each.rect);
    }
    if (item.rect_count == 0) {
      rows.push_back({item.begin, item.begin, item.bytes, 1, item.bytes, item.bytes});
    }
  }
}

// What is new on the device takes the whole span, in one copy.
void MapPlan::copy_item(Transfer& transfer, const MapItems& items, const MapItem& item) {
  if (item.rect_count == 0 || item.mapping->marks.made) [[likely]] {
    copy(transfer, *item.mapping, item.range(), item.name);
    return;
  }
  for (StridedItem rows : items.rects_of(item)) {
    rows.flags = &transfer == &upload ? abi::kTo : abi::kFrom;
    update_rect(rows);
  }
}

void MapPlan::copy_between_gaps(Transfer& transfer, const Mapping& mapping, AddressRange range,
                                const char* name) {
  for (const Transfer::Rect& rect : table_->rows_of(mapping)) {
    size_t row = range.begin > rect.from ? (range.begin - rect.from) / rect.from_pitch : 0;
    for (; row < rect.rows && rect.from + row * rect.from_pitch < range.end; ++row) {
      const auto elements = AddressRange::of(rect.from + row * rect.from_pitch, rect.row_bytes);
      if (elements.overlaps(range)) {
        copy_whole(transfer, mapping, elements.intersection(range), name);
      }
    }
  }
}

void MapPlan::update_strided(const Access& access, std::span<const StridedItem> rects,
                             const abi::Ident* where) {
  for (auto next = rects.begin(); next != rects.end();) {
    const StridedItem& first = *next;
    AddressRange extent = first.extent();
    size_t wanted = 0;
    size_t copied = 0;
    for (; next != rects.end() && next->section == first.section; ++next) {
      extent.end = next->extent().end;
      wanted += next->rect.rows * next->rect.row_bytes;
      copied += update_rect(*next);
    }
    if (copied > 0 && copied < wanted) {
      warn_of_edge(access, extent, first.name, where);
    }
  }
}

size_t MapPlan::update_rect(const StridedItem& item) {
  Transfer::Rect rect = item.rect;
  Mapping* mapping = table_->find_containing(item.extent());
  bool has_pointers = false;
  table_->for_each_attachment(item.extent(), [&](uintptr_t, uintptr_t) { has_pointers = true; });
  if (mapping == nullptr || has_pointers || rect.rows == 1) {
    size_t copied = 0;
    for (size_t row = 0; row < rect.rows; ++row) {
      copied += update_range(AddressRange::of(rect.from + row * rect.from_pitch, rect.row_bytes),
                             item.flags, item.name);
    }
    return copied;
  }
  retain(*mapping);
  const bool to_device = (item.flags & abi::kTo) != 0;
  (to_device ? rect.to : rect.from) = mapping->translate(rect.from);
  (to_device ? upload : download).rects.push_back(rect);
  pending.add(item.extent());
  if (journal != nullptr) [[unlikely]] {
    note_copy(to_device ? upload : download, item.name,
              AddressRange::of(item.rect.from, rect.rows * rect.row_bytes),
              mapping->translate(item.rect.from), false);
  }
  if (info_wanted(kInfoCopies)) {
    inform(device_number(), "copying {} rows of {} {} the device", rect.rows,
           describe_variable(item.name, item.extent()), to_device ? "to" : "from");
  }
  return rect.rows * rect.row_bytes;
}

}  // namespace gantry
