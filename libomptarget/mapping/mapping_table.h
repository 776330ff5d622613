// Which host ranges are present on one device, and which pointers in them are attached.
//
// It knows nothing of map clauses and moves no data. Not thread-safe: DataEnvironment locks it.
#pragma once

#include <absl/container/btree_map.h>

#include <vector>

#include "libomptarget/abi/records.h"
#include "plugins-nextgen/common/copies/transfer.h"
#include "plugins-nextgen/common/memory/allocator.h"
#include "support/address_range.h"
#include "support/object_pool.h"

namespace gantry {

struct CallSite;

// The device memory of one mapping, or of one private copy.
struct Storage {
  Allocator::Block block;
  // As a Transfer wants it. Those that one construct placed side by side have the same.
  const void* allocation = nullptr;
  uint32_t excess_padding = 0;  // for an alignment that not every such block could afford
  uint32_t users = 0;
};

struct Mapping {
  enum class Kind : uint8_t {
    kCounted,
    kPointerSlot,  // counted, but made only so that a pointer could be attached
    kVariable,     // of `declare target`; this and the next ignore their counts
    kAssociated,
  };

  AddressRange host;
  uintptr_t base;  // of the array or struct that it is a part of
  uintptr_t device;
  Storage* storage = nullptr;  // null if the memory is not ours
  const char* name = nullptr;
  const abi::Ident* made_at = nullptr;
  const CallSite* associated_by = nullptr;  // known only under GANTRY_CHECK
  uint64_t stamp = 0;                       // from the Encounter that made it

  uint32_t references = 0;
  uint32_t holds = 0;  // of ompx_hold, which `delete` leaves alone
  // The table and the unfinished constructs that use it. The memory outlasts them all.
  uint32_t users = 0;
  Kind kind = Kind::kCounted;
  bool present = false;
  bool was_shared = false;         // a construct besides the one that made it has used it
  bool has_gaps = false;           // between its rows, where it holds nothing of the program's
  bool address_was_given = false;  // to the program, which may keep it for as long as it likes

  // What the construct that holds the lock has done to it. All false between constructs.
  struct Marks {
    bool seen : 1;
    bool made : 1;
    bool counted_reference : 1;
    bool counted_hold : 1;
  } marks{};

  uintptr_t translate(uintptr_t address) const { return device + (address - host.begin); }
  // As a Transfer wants it.
  const void* allocation() const { return storage != nullptr ? storage->allocation : this; }
  bool is_permanent() const { return kind == Kind::kVariable || kind == Kind::kAssociated; }
  bool is_unreferenced() const { return !is_permanent() && references == 0 && holds == 0; }
};

class MappingTable {
 public:
  using Blocks = std::vector<Allocator::Block>;

  MappingTable();

  // The lowest that overlaps `range`, which is not empty.
  Mapping* find_overlap(AddressRange range) const;
  Mapping* find_containing(AddressRange range) const;
  // For a pointer with no length: the mapping that it points into, or else one that is a part of
  // the same array (OpenMP's extended address range).
  Mapping* find_for_pointer(uintptr_t address) const;

  // `mapping` overlaps none that is present.
  Mapping& insert(const Mapping& mapping);
  // These three add to `freed` any memory that has lost its last user, for the caller to release.
  void remove(Mapping& mapping, Blocks& freed);
  void release(Mapping& mapping, Blocks& freed);
  void release(Storage& storage, Blocks& freed);
  Storage* adopt(const Storage& storage) {
    excess_padding_ += storage.excess_padding;
    return storages_.create(storage);
  }
  // Undoes `adopt`, for storage that has no user.
  Allocator::Block disown(Storage& storage);
  // For Storage::allocation. An address would not do, since it may be reused while others of the
  // pack remain. It is odd, and so differs from the tag of a mapping with no storage.
  const void* new_allocation_tag() { return as_pointer(last_tag_ += 2); }
  // Of all storage together.
  size_t excess_padding() const { return excess_padding_; }

  bool is_attached(uintptr_t slot) const { return attachments_.contains(slot); }
  // `slot` is the pointer's host address. False if it already had that device value.
  bool attach(uintptr_t slot, uintptr_t value, const Mapping& target);
  void detach(uintptr_t slot);
  // Whether any pointer is attached to that `declare target` variable.
  bool is_attached_to(const Mapping& variable) const;

  // What the device was last told of a Fortran descriptor, so that it is not told again.
  bool is_current(AddressRange descriptor) const;
  void remember_descriptor(AddressRange descriptor);
  // For an upload, which brings any descriptors in the range up to date.
  void refresh_descriptors(AddressRange range);

  // Those of a mapping that has gaps, at the host's addresses.
  std::vector<Transfer::Rect>& rows_of(const Mapping& mapping) { return rows_[mapping.host.begin]; }

  // Calls `visit(slot, value)` for each attached pointer that overlaps `range`.
  template <class Visit>
  void for_each_attachment(AddressRange range, Visit visit) const {
    if (attachments_.empty()) {
      return;
    }
    auto next = attachments_.upper_bound(range.begin - sizeof(void*));
    for (; next != attachments_.end() && next->first < range.end; ++next) {
      visit(next->first, next->second);
    }
  }

  size_t size() const { return index_.size() - 1; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (auto next = std::next(index_.begin()); next != index_.end(); ++next) {
      visit(*next->second);
    }
  }

 private:
  using Index = absl::btree_map<uintptr_t, Mapping*>;

  // By the range's end, which makes the first candidate for any look-up an upper bound. An entry
  // at zero, which no look-up finds, stops the tree from freeing its root when the table empties.
  Index index_;
  // Where the last search or change ended, which is usually where the next change is.
  mutable Index::const_iterator latest_;
  absl::btree_map<uintptr_t, uintptr_t> attachments_;
  // Those of the attachments that point into a variable, with the variable's host address.
  absl::btree_map<uintptr_t, uintptr_t> into_variables_;
  absl::btree_map<uintptr_t, std::vector<std::byte>> descriptors_;
  absl::btree_map<uintptr_t, std::vector<Transfer::Rect>> rows_;
  ObjectPool<Mapping> mappings_;
  ObjectPool<Storage> storages_;
  size_t excess_padding_ = 0;
  uintptr_t last_tag_ = 1;
};

}  // namespace gantry
