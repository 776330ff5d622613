// A construct's map items as one flat list of our own, with user-defined mappers expanded.
//
// The compiler's arrays may be gone before a nowait construct ends, so nothing here points into
// them, except `returned_base`, which is written on entry.
#pragma once

#include <vector>

#include "libomptarget/abi/records.h"
#include "libomptarget/abi/strided.h"
#include "support/address_range.h"
#include "support/status.h"

namespace gantry {

struct Mapping;

struct MapItem {
  // What the item asks for, whichever combination of flags the compiler spells it with.
  enum class Role : uint8_t {
    kMapped,
    kLiteral,
    kPrivate,
    kPrivatePointer,  // a private copy of the pointer at `slot`, translated
    kAttach,          // the pointer at `slot` is attached, if OpenMP's conditions hold
    kCapture,         // a lambda's field at `slot` refers to `begin`
  };
  static Role role_of(uint64_t flags);

  Role role;
  uint64_t flags;
  uintptr_t base;  // of the array or struct; for a literal, its value
  uintptr_t begin;
  size_t bytes;
  uintptr_t slot;  // the address of the pointer to `base`, or zero
  const char* name;
  void** returned_base;  // for use_device_ptr and use_device_addr
  // The compiler's own item for the pointers that lead to a section, which the program has not
  // asked to map. It takes no part in the counts of a structure that the program has mapped.
  bool only_leads_on = false;
  // A parameter whose kernel is known to touch its data too little to be worth a copy.
  bool is_hardly_touched = false;
  // A Fortran section with gaps. It covers its whole span, but only these of `strided` are copied.
  uint32_t first_rect = 0;
  uint32_t rect_count = 0;

  // Found on entry.
  Mapping* mapping = nullptr;
  Mapping* slot_mapping = nullptr;
  uintptr_t device_base = 0;

  bool has(uint64_t flag) const { return (flags & flag) != 0; }
  bool is_private() const { return role == Role::kPrivate || role == Role::kPrivatePointer; }
  // The bytes that a map or a private copy covers.
  AddressRange range() const {
    return AddressRange::of(role == Role::kPrivatePointer ? slot : begin, bytes);
  }
  AddressRange slot_range() const { return AddressRange::of(slot, sizeof(void*)); }
};

// Some rows of a strided update. Both sides of the rectangle hold the host's addresses.
struct StridedItem {
  Transfer::Rect rect;
  uint64_t flags;
  const char* name;
  int32_t section;  // the same for all the rows of one list item

  AddressRange extent() const {
    return AddressRange::of(rect.from, (rect.rows - 1) * rect.from_pitch + rect.row_bytes);
  }
};

class MapItems {
 public:
  // Replaces the contents. Fails for an item that can be no range of memory.
  Status read(const abi::MapArrays& arrays);

  // What a mapper calls, with this object as its handle.
  void add_component(void* base, void* begin, int64_t bytes, int64_t type, const char* name,
                     const void* saved_pointer = nullptr);

  // The same for the mappers of Gantry's flang plugin, whose items are like those of its
  // constructs.
  void add_fortran_item(void* base, void* begin, int64_t bytes, int64_t type, const char* name,
                        abi::Mapper mapper);

  std::span<const StridedItem> rects_of(const MapItem& item) const {
    return std::span(strided).subspan(item.first_rect, item.rect_count);
  }

  // Whether `test(range)` holds for any host range that the items look up.
  template <class Test>
  bool any_range(Test test) const {
    for (const MapItem& item : items) {
      const bool looks_up =
          item.role != MapItem::Role::kLiteral && item.role != MapItem::Role::kPrivate;
      if (looks_up && (test(AddressRange::of(item.begin, std::max<size_t>(item.bytes, 1))) ||
                       (item.slot != 0 && test(item.slot_range())))) {
        return true;
      }
    }
    return std::ranges::any_of(strided,
                               [&](const StridedItem& item) { return test(item.extent()); });
  }

  std::vector<MapItem> items;
  std::vector<StridedItem> strided;

 private:
  void expand_mapper(abi::Mapper mapper, void* base);
  void expand_mapper_for_rows(abi::Mapper mapper, size_t first);
  Status add_strided(const abi::MapArrays& arrays, int32_t index);
  void repeat_last_item();

  std::vector<Dimension> dimensions_;  // of the Fortran item that comes next
};

}  // namespace gantry
