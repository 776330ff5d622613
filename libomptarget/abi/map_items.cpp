#include "libomptarget/abi/map_items.h"

#include "compiler/client/fortran_construct.h"
#include "libomptarget/abi/source_names.h"
#include "support/bytes.h"
#include "support/log.h"

namespace gantry {
namespace {

using Role = MapItem::Role;

// Clang misplaces the fields of a task that follow a firstprivate variable-length array, and these
// arrays are among them. With no private item, it is only a caller that passes one array twice.
Status validate(const abi::MapArrays& arrays) {
  auto extent = [&](const auto* array) {
    return AddressRange::of(as_address(array), arrays.count * sizeof(*array));
  };
  const AddressRange bases = extent(arrays.bases);
  const AddressRange begins = extent(arrays.begins);
  const AddressRange sizes = extent(arrays.sizes);
  if ((bases.overlaps(begins) || bases.overlaps(sizes) || begins.overlaps(sizes)) &&
      std::any_of(arrays.types, arrays.types + arrays.count,
                  [](int64_t type) { return MapItem::role_of(type) == Role::kPrivate; })) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "a variable-length array is firstprivate, and clang has laid the region's "
                 "arguments over one another; map the array with `to` instead");
  }
  return {};
}

Status validate(const MapItem& item) {
  if (item.role != Role::kMapped && !item.is_private()) {
    return {};
  }
  const AddressRange range = item.range();
  if (static_cast<int64_t>(item.bytes) < 0 || range.end < range.begin) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} has a negative length: {} bytes",
                 describe_variable(item.name, {range.begin, range.begin}),
                 static_cast<int64_t>(item.bytes));
  }
  if (range.begin < kFirstPageEnd && item.bytes > 0 && item.has(abi::kTo | abi::kFrom)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} cannot be copied through a null pointer",
                 describe_variable(item.name, range));
  }
  return {};
}

using Records = std::span<const abi::StridedDimension>;

Status cannot_place(const MapItem& item, std::string_view reason) {
  return error(GANTRY_ERROR_UNSUPPORTED, "a strided section of {} cannot be located: {}",
               describe_variable(item.name, {item.base, item.base}), reason);
}

// The item's size should be the number of records. But where the last length is not a constant,
// clang passes the bytes of that dimension instead, so we look for the record that ends the list.
Result<Records> find_records(const MapItem& item) {
  const auto* records = static_cast<const abi::StridedDimension*>(as_pointer(item.begin));
  for (size_t count = 2; count <= abi::kMostStridedDimensions; ++count) {
    const abi::StridedDimension& last = records[count - 1];
    if (last.offset == 0 && last.count == 1 &&
        (item.bytes == count || item.bytes == records[count - 2].count * last.stride)) {
      return Records(records, count);
    }
  }
  return cannot_place(item, "the compiler's description of it has no end");
}

int64_t parent_of(uint64_t flags) {
  return static_cast<int64_t>(flags >> 48) - 1;
}

// A member's base is the struct's. Only the parent item says where the lowest member starts.
Result<uintptr_t> start_of_member(const abi::MapArrays& arrays, int32_t index,
                                  const MapItem& item) {
  const int64_t parent = parent_of(item.flags);
  const auto members =
      std::ranges::count(arrays.types, arrays.types + arrays.count, parent, parent_of);
  if (parent >= index || members > 1) {
    return cannot_place(item, "update it in a construct that names no other member of its struct");
  }
  return as_address(arrays.begins[parent]);
}

// Clang 19 puts an item before the section's own for each pointer on the way: s.p as the parent of
// s.p[0:n], rows[i] for rows[i][0:n], and s.q->p for s.q->p[0:n].
bool only_leads_on(const abi::MapArrays& arrays, int32_t index) {
  auto follows_pointer = [](uint64_t flags) { return (flags & abi::kPointerAndObject) != 0; };
  const uint64_t flags = arrays.types[index];
  const int32_t next = index + 1;
  if (next == arrays.count || !follows_pointer(arrays.types[next])) {
    return false;
  }
  if (parent_of(arrays.types[next]) != index) {
    const bool is_named_member = parent_of(flags) >= 0 && !follows_pointer(flags);
    return !is_named_member && arrays.sizes[index] == sizeof(void*) &&
           arrays.bases[next] == arrays.begins[index];
  }
  return (flags & (abi::kTo | abi::kFrom)) == 0 &&
         std::all_of(arrays.types + next, arrays.types + arrays.count, [&](uint64_t other) {
           return parent_of(other) != index || follows_pointer(other);
         });
}

// flang names an allocatable's descriptor, and leaves the items for its data, which follow, as
// ";/file;unknown;...".
const char* name_of(const abi::MapArrays& arrays, int32_t index) {
  if (arrays.names == nullptr) {
    return nullptr;
  }
  auto continues = [&](int32_t item) {
    const char* name = arrays.names[item];
    return parent_of(arrays.types[item]) >= 0 && name != nullptr && name[0] == ';' &&
           name[1] == '/' && std::strstr(name, ";unknown;") != nullptr;
  };
  while (index > 0 && continues(index)) {
    --index;
  }
  return arrays.names[index];
}

}  // namespace

Role MapItem::role_of(uint64_t flags) {
  if ((flags & abi::kLiteral) != 0) {
    return (flags & abi::kPointerAndObject) != 0 ? Role::kCapture : Role::kLiteral;
  }
  if ((flags & abi::kAttach) != 0) {
    return (flags & abi::kPrivate) != 0 ? Role::kPrivatePointer : Role::kAttach;
  }
  return (flags & abi::kPrivate) != 0 ? Role::kPrivate : Role::kMapped;
}

void MapItems::add_component(void* base, void* begin, int64_t bytes, int64_t type, const char* name,
                             const void* saved_pointer) {
  MapItem item = {MapItem::role_of(type),
                  static_cast<uint64_t>(type),
                  as_address(base),
                  as_address(begin),
                  static_cast<size_t>(bytes),
                  0,
                  name};
  if (item.has(abi::kPointerAndObject | abi::kAttach)) {
    item.slot = item.base;
    item.base = item.begin;
    // A null `s` in s->p[0:0] leaves no pointer to read, and nothing to attach.
    if (item.slot < kFirstPageEnd) {
      item.slot = 0;
    } else if (item.role == Role::kAttach) {
      // Under nowait the pointer may be a local that is gone, so it is read only if it is mapped.
    } else if (item.role != Role::kCapture) {
      std::memcpy(&item.base, saved_pointer != nullptr ? saved_pointer : base, sizeof item.base);
    } else if (item.begin == item.slot) {
      // For `this`, the compiler passes the field's address twice.
      std::memcpy(&item.begin, base, sizeof item.begin);
      item.base = item.begin;
    }
  }
  items.push_back(item);
}

Status MapItems::read(const abi::MapArrays& arrays) {
  items.clear();
  strided.clear();
  GANTRY_TRY(validate(arrays));
  for (int32_t i = 0; i < arrays.count; ++i) {
    if (!dimensions_.empty() || (arrays.types[i] & compiler::kMapDimension) != 0) [[unlikely]] {
      add_fortran_item(arrays.bases[i], arrays.begins[i], arrays.sizes[i], arrays.types[i],
                       arrays.names[i], arrays.mappers[i]);
      continue;
    }
    // Most of a region's items are plain values, to which nothing below applies.
    const auto flags = static_cast<uint64_t>(arrays.types[i]);
    if ((flags & ~uint64_t{abi::kTargetParameter | abi::kImplicit}) == abi::kLiteral) {
      items.emplace_back(Role::kLiteral, flags, as_address(arrays.bases[i]),
                         as_address(arrays.begins[i]), static_cast<size_t>(arrays.sizes[i]),
                         uintptr_t{0}, arrays.names != nullptr ? arrays.names[i] : nullptr);
      continue;
    }
    add_component(arrays.bases[i], arrays.begins[i], arrays.sizes[i], arrays.types[i],
                  name_of(arrays, i),
                  arrays.saved_pointers != nullptr ? arrays.saved_pointers[i] : nullptr);
    MapItem& item = items.back();
    item.returned_base = item.has(abi::kReturnParameter) ? &arrays.bases[i] : nullptr;
    item.only_leads_on = item.role == Role::kMapped && only_leads_on(arrays, i);
    if (item.has(abi::kNonContiguous)) {
      const size_t first = strided.size();
      GANTRY_TRY(add_strided(arrays, i));
      items.pop_back();
      if (arrays.mappers != nullptr && arrays.mappers[i] != nullptr) {
        expand_mapper_for_rows(arrays.mappers[i], first);
      }
    } else if (arrays.mappers != nullptr && arrays.mappers[i] != nullptr &&
               item.role == Role::kMapped) {
      GANTRY_TRY(validate(item));
      expand_mapper(arrays.mappers[i], arrays.bases[i]);
    }
  }
  for (const MapItem& item : items) {
    GANTRY_TRY(validate(item));
  }
  return {};
}

void MapItems::add_fortran_item(void* base, void* begin, int64_t bytes, int64_t type,
                                const char* name, abi::Mapper mapper) {
  if ((type & compiler::kMapDimension) != 0) {
    dimensions_.push_back({static_cast<size_t>(bytes), as_address(begin), as_address(begin)});
    return;
  }
  add_component(base, begin, bytes, type, name);
  const size_t first = strided.size();
  repeat_last_item();
  if (mapper != nullptr && strided.size() > first) {
    items.pop_back();
    expand_mapper_for_rows(mapper, first);
  } else if (mapper != nullptr) {
    expand_mapper(mapper, base);
  }
}

// The order of the elements does not matter, so a dimension that runs backwards is turned round.
void MapItems::repeat_last_item() {
  MapItem& item = items.back();
  for (Dimension& dimension : dimensions_) {
    if (static_cast<intptr_t>(dimension.to_pitch) < 0 && dimension.count > 0) {
      item.begin += (dimension.count - 1) * dimension.to_pitch;
      dimension.to_pitch = -dimension.to_pitch;
      dimension.from_pitch = dimension.to_pitch;
    }
  }
  std::vector<Transfer::Rect> rects;
  append_rects(item.begin, item.begin, item.bytes, dimensions_, rects);
  dimensions_.clear();
  if (rects.empty() || (rects.size() == 1 && rects[0].rows == 1)) {
    item.bytes = rects.empty() ? 0 : rects[0].row_bytes;
    return;
  }
  item.first_rect = strided.size();
  item.rect_count = rects.size();
  for (const Transfer::Rect& rect : rects) {
    strided.push_back({rect, item.flags, item.name, static_cast<int32_t>(items.size())});
  }
  item.bytes = strided.back().extent().end - item.begin;
}

// Expands the last item.
void MapItems::expand_mapper(abi::Mapper mapper, void* base) {
  const MapItem whole = items.back();
  // It stays as a mere pointer, to be attached or passed to the kernel.
  items.back().bytes = 0;
  items.back().flags &= ~(abi::kTo | abi::kFrom | abi::kPresent);

  const size_t first = items.size();
  mapper(this, base, as_pointer(whole.begin), static_cast<int64_t>(whole.bytes),
         static_cast<int64_t>(whole.flags), whole.name);
  // The compiler hands down the map type, but not its modifiers.
  for (size_t i = first; i < items.size(); ++i) {
    MapItem& part = items[i];
    part.flags &= ~(abi::kTargetParameter | abi::kReturnParameter);
    if (part.role != Role::kMapped) {
      continue;
    }
    part.flags |= whole.flags & (abi::kAlways | abi::kDelete | abi::kClose | abi::kHold);
    if (whole.range().contains(part.begin)) {
      part.flags |= whole.flags & abi::kPresent;
    }
  }
}

// Replaces the strided items from `first` on.
void MapItems::expand_mapper_for_rows(abi::Mapper mapper, size_t first) {
  constexpr uint64_t kKept = abi::kTo | abi::kFrom | abi::kAlways | abi::kDelete | abi::kImplicit |
                             abi::kPresent | abi::kHold;
  const std::vector<StridedItem> sections(strided.begin() + static_cast<ptrdiff_t>(first),
                                          strided.end());
  strided.resize(first);
  for (const StridedItem& section : sections) {
    const Transfer::Rect& rect = section.rect;
    const uint64_t flags = section.flags & kKept;
    for (size_t row = 0; row < rect.rows; ++row) {
      void* begin = as_pointer(rect.from + row * rect.from_pitch);
      add_component(begin, begin, static_cast<int64_t>(rect.row_bytes), static_cast<int64_t>(flags),
                    section.name);
      expand_mapper(mapper, begin);
    }
  }
}

// For the last item, which is `index` in the compiler's arrays.
Status MapItems::add_strided(const abi::MapArrays& arrays, int32_t index) {
  const MapItem& item = items.back();
  if (item.bytes == 0) {
    if (parent_of(item.flags) >= 0) {
      log(GANTRY_LOG_WARN,
          "nothing is copied for a strided section of a struct's member, {}: it is empty, or was "
          "compiled by clang 19, which loses its description",
          describe_variable(item.name, {item.base, item.base}));
    }
    return {};
  }
  GANTRY_ASSIGN(Records records, find_records(item));
  const size_t element_bytes = records.back().stride;
  uintptr_t first = item.base;
  std::vector<Dimension> dimensions;
  for (size_t i = 0; i + 1 < records.size(); ++i) {
    // The stride includes the step, which the offset must not. Only the innermost dimension's own
    // pitch is known, so an outer one that has both starts too far on.
    const bool innermost = i + 2 == records.size();
    first += records[i].offset * (innermost ? element_bytes : records[i].stride);
    dimensions.push_back({records[i].count, records[i].stride, records[i].stride});
  }
  if (parent_of(item.flags) >= 0 && item.slot == 0) {
    GANTRY_ASSIGN(first, start_of_member(arrays, index, item));
  }
  std::vector<Transfer::Rect> rects;
  append_rects(first, first, element_bytes, dimensions, rects);
  for (const Transfer::Rect& rect : rects) {
    strided.push_back({rect, item.flags, item.name, index});
  }
  return {};
}

}  // namespace gantry
