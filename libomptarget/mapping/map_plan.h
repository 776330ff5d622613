// OpenMP's rules for map and motion clauses: changes the table, and lists the copies that follow.
//
// One construct owns it. It moves no data itself, and every call is made under the table's lock. A
// mapping's counts change at most once for each construct, however many items name it, and each
// copy is decided by the counts that result; so the order of the items does not matter.
#pragma once

#include "libomptarget/abi/map_items.h"
#include "libomptarget/mapping/data_environment.h"
#include "libomptarget/mapping/encounter.h"
#include "libomptarget/mapping/placement.h"
#include "runtime/observers/operation.h"

namespace gantry {

class MapPlan {
 public:
  using Access = DataEnvironment::Access;

  explicit MapPlan(DataEnvironment& environment) : environment_(environment) {}

  // Each of these first empties the transfers and the pending copies. One that fails has changed
  // nothing.

  // When the small new things may lie in pinned host memory.
  enum class InPlace {
    kNever,
    kForResults,  // as the next, but only if one of them is to come back
    kIfHardlyTouched,
    kAlways,
  };

  // Also sets each item's `device_base`.
  Status enter(const Access& access, MapItems& items, const abi::Ident* where,
               InPlace in_place = InPlace::kNever);
  // For a construct of its own, which looks its items up.
  Status exit(const Access& access, MapItems& items, bool ends_data_region);
  // For the items that `enter` has seen.
  void exit_region(const Access& access, MapItems& items);
  Status update(const Access& access, MapItems& items, const abi::Ident* where);

  // Whether that would only lower counts, and so neither copy nor unmap anything.
  bool exit_would_only_count(const MapItems& items) const;

  // Instead of `enter`, for items that are all literals. It needs no lock.
  void skip(MapItems& items);

  // Once the device has finished: lets go of the mappings and private copies that it used.
  void release(const Access& access);
  bool retains_anything() const { return !retained_.empty() || !private_storage_.empty(); }

  // Of the last `enter`.
  const Pack& pack() const { return pack_; }
  // Whether anything else may have used the mappings that it made.
  bool were_new_mappings_shared() const;

  Encounter encounter;
  Transfer upload;
  Transfer download;
  PendingCopies pending;
  // Unless it is null, this gets each allocation, copy and release, for profilers.
  std::vector<Operation>* journal = nullptr;

 private:
  friend class HeldMappings;

  // A range that is absent, and the item that wants it.
  struct Need {
    AddressRange range;
    MapItem* item;
    bool for_slot;  // the range is that of the item's pointer, and not of its data
    size_t placement = 0;

    bool is_for_pointers() const { return for_slot || item->only_leads_on; }
  };

  // map_plan.cpp
  void begin(const Access& access);
  void retain(Mapping& mapping);
  void clear_marks();
  static bool passes_through(const MapItem& item, const Mapping& mapping);
  static bool is_counted(const MapItem& item, const Mapping& mapping);
  static bool first_count(Mapping& mapping, const MapItem& item);
  void copy(Transfer& transfer, const Mapping& mapping, AddressRange range, const char* name);
  void copy_whole(Transfer& transfer, const Mapping& mapping, AddressRange range, const char* name);
  void note(Operation::Kind kind, const char* name, AddressRange host, uintptr_t device);
  void note_copy(const Transfer& transfer, const char* name, AddressRange host, uintptr_t device,
                 bool is_due_to_mapping);
  Status look_up_exit_item(MapItem& item, bool ends_data_region);
  void leave(MapItems& items, const Access& access);
  // It gives the number of bytes that were mapped, and so are copied. So does `update_rect`.
  size_t update_range(AddressRange range, uint64_t flags, const char* name);
  void warn_of_edge(const Access& access, AddressRange range, const char* name,
                    const abi::Ident* where) const;
  Status require_present(AddressRange range, uintptr_t base, uint64_t flags,
                         const char* name) const {
    return (flags & abi::kPresent) == 0 ? Status() : check_presence(range, base, flags, name);
  }
  Status check_presence(AddressRange range, uintptr_t base, uint64_t flags, const char* name) const;
  static Status overlap_error(const MapItem& item, const Mapping& mapping);
  int device_number() const { return environment_.device().handle().number(); }

  // map_plan_strided.cpp
  Status check_not_in_gaps(const MapItems& items, const MapItem& item) const;
  void record_rows(const MapItems& items);
  void copy_item(Transfer& transfer, const MapItems& items, const MapItem& item);
  void copy_between_gaps(Transfer& transfer, const Mapping& mapping, AddressRange range,
                         const char* name);
  void update_strided(const Access& access, std::span<const StridedItem> rects,
                      const abi::Ident* where);
  size_t update_rect(const StridedItem& item);

  // map_plan_enter.cpp
  Status look_up(const MapItems& items, MapItem& item);
  Status merge_needs();
  bool is_to_stay_in_place(const MapItems& items, InPlace when) const;
  void make_mappings(const abi::Ident* where);
  void count_and_translate(MapItem& item);
  void attach(const MapItem& item, std::span<const Placement> privates);
  void attach_descriptor(const MapItem& item);
  void set_pointer(const Mapping& container, uintptr_t slot, const Mapping& target, uintptr_t base);
  void fill_private(MapItem& item, const Placement& placement);
  uintptr_t translate_pointer(const MapItem& item);

  DataEnvironment& environment_;
  // These two are set during a call. The second is null unless maps leave data on the host.
  MappingTable* table_ = nullptr;
  HostMappings* host_mappings_ = nullptr;
  std::vector<Mapping*> retained_;  // starting with those that `enter` has made
  size_t made_count_ = 0;
  std::vector<Storage*> private_storage_;
  Pack pack_;

  // Kept for their capacity.
  std::vector<Need> needs_;
  std::vector<Placement> placements_;
};

// These run for each item of each launch, in several source files.

inline void MapPlan::retain(Mapping& mapping) {
  if (mapping.marks.seen) {
    return;
  }
  mapping.marks.seen = true;
  mapping.was_shared |= !mapping.marks.made;
  ++mapping.users;
  retained_.push_back(&mapping);
}

inline bool MapPlan::passes_through(const MapItem& item, const Mapping& mapping) {
  return item.only_leads_on && mapping.kind != Mapping::Kind::kPointerSlot;
}

// A use_device clause alone maps nothing, and its variable may come and go inside the construct.
inline bool MapPlan::is_counted(const MapItem& item, const Mapping& mapping) {
  return !(item.bytes == 0 && item.has(abi::kReturnParameter)) && !passes_through(item, mapping);
}

inline bool MapPlan::first_count(Mapping& mapping, const MapItem& item) {
  if (!is_counted(item, mapping)) {
    return false;
  }
  Mapping::Marks& marks = mapping.marks;
  const bool holds = item.has(abi::kHold);
  if (holds ? marks.counted_hold : marks.counted_reference) {
    return false;
  }
  marks.counted_hold |= holds;
  marks.counted_reference |= !holds;
  return true;
}

}  // namespace gantry
