#include "libomptarget/mapping/forecast.h"

#include "compiler/client/fortran_construct.h"
#include "support/settings.h"

namespace gantry {
namespace {

using Role = MapItem::Role;

class Forecaster {
 public:
  Forecaster(ConstructKind kind, DataEnvironment& environment, const MappingTable& table)
      : kind_(kind), environment_(environment), table_(table) {
    result.changes_table = kind == ConstructKind::kEnterData || kind == ConstructKind::kExitData;
  }

  void add(const MapItem& item) {
    if (item.role == Role::kMapped) {
      add_mapped(item);
    } else if (item.is_private()) {
      count_copy(item.bytes);
      result.staged_private += item.bytes;
    } else if (item.has(compiler::kMapDescriptor)) {
      const auto descriptor = AddressRange::of(item.slot, item.bytes);
      result.changes_table |= item.slot != 0 && table_.find_containing(descriptor) != nullptr &&
                              !table_.is_current(descriptor);
    } else if (item.role == Role::kAttach) {
      // Otherwise it attaches only beside a new mapping, which counts already.
      result.changes_table |= item.has(abi::kAlways) || settings().is_on(Setting::kAttachAlways);
    } else {
      result.changes_table |= item.role == Role::kCapture;
    }
  }

  void add_copies(uint64_t flags, AddressRange range, size_t bytes) {
    for (const uint64_t direction : {abi::kTo, abi::kFrom}) {
      if ((flags & direction) == 0) {
        continue;
      }
      count_copy(bytes);
      result.downloads += direction == abi::kFrom ? 1 : 0;
      if (!travels_directly(range, false)) {
        (direction == abi::kTo ? result.staged_up : result.staged_down) += bytes;
        result.pinned_by_others += travels_directly(range, Copier::asks_plugin(bytes)) ? bytes : 0;
      }
    }
  }

  Forecast result;

 private:
  void add_mapped(const MapItem& item) {
    const bool enters = kind_ == ConstructKind::kRegion || kind_ == ConstructKind::kEnterData;
    result.changes_table |= enters && item.slot != 0 && !is_attached(item);
    if (item.bytes == 0) {
      return;
    }
    const bool is_present = table_.find_overlap(item.range()) != nullptr;
    const bool is_new =
        enters && !is_present && (!environment_.uses_host_memory() || item.has(abi::kClose));
    result.changes_table |= is_new;
    if (is_new || (is_present && (!enters || item.has(abi::kAlways)))) {
      const uint64_t directions = kind_ == ConstructKind::kEnterData  ? abi::kTo
                                  : kind_ == ConstructKind::kExitData ? abi::kFrom
                                                                      : abi::kTo | abi::kFrom;
      add_copies(item.flags & directions, item.range(), item.bytes);
    }
  }

  bool is_attached(const MapItem& item) const {
    const Mapping* target = table_.find_for_pointer(item.begin);
    bool found = false;
    table_.for_each_attachment(item.slot_range(), [&](uintptr_t /*slot*/, uintptr_t value) {
      found = target != nullptr && value == target->translate(item.base);
    });
    return found;
  }

  // A copy that is cut around attached pointers is staged, even from pinned memory.
  bool travels_directly(AddressRange range, bool ask_plugin) const {
    if (environment_.device().pinned_ranges().device_address(as_pointer(range.begin), range.bytes(),
                                                             ask_plugin) == nullptr) {
      return false;
    }
    bool has_pointers = false;
    table_.for_each_attachment(range, [&](uintptr_t, uintptr_t) { has_pointers = true; });
    return !has_pointers;
  }

  void count_copy(size_t bytes) {
    ++result.copies;
    result.largest_copy = std::max(result.largest_copy, bytes);
  }

  const ConstructKind kind_;
  DataEnvironment& environment_;
  const MappingTable& table_;
};

}  // namespace

Forecast Forecast::of(ConstructKind kind, const MapItems& items, DataEnvironment& environment,
                      const DataEnvironment::Access& access) {
  Forecaster forecaster(kind, environment, access.table());
  for (const MapItem& item : items.items) {
    forecaster.add(item);
  }
  for (const StridedItem& item : items.strided) {
    forecaster.add_copies(item.flags, item.extent(), item.rect.rows * item.rect.row_bytes);
    // A plugin that cannot copy the rectangle gets a copy for each row.
    forecaster.result.copies += item.rect.rows - 1;
  }
  return forecaster.result;
}

}  // namespace gantry
