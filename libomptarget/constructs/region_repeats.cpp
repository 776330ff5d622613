// A deferred region that comes again with the same data. The thread's deferred work still holds its
// mappings, so it has nothing to look up or count, and only launches.
#include "compiler/client/fortran_construct.h"
#include "libomptarget/constructs/region.h"
#include "libomptarget/diagnostics/info.h"
#include "support/settings.h"

namespace gantry {
namespace {

using Role = MapItem::Role;

// Whether it will do nothing but give the same address, for as long as the table stays as it is.
bool is_settled(const MapItem& item, const MappingTable& table) {
  if (item.role != Role::kAttach) {
    return item.role == Role::kLiteral || (item.role == Role::kMapped && item.slot == 0);
  }
  return item.has(compiler::kMapDescriptor)
             ? table.find_overlap(item.slot_range()) == nullptr
             : !item.has(abi::kAlways) && !settings().is_on(Setting::kAttachAlways);
}

}  // namespace

bool Region::could_repeat(const MappingTable* table) const {
  return plan_.journal == nullptr && info_topics.load(std::memory_order_relaxed) == 0 &&
         items_.strided.empty() && std::ssize(items_.items) == call_.maps.count &&
         call_.packed_arguments.empty() &&
         (table == nullptr || std::ranges::all_of(items_.items, [&](const MapItem& item) {
            return is_settled(item, *table);
          }));
}

// A value may differ, unless the kernel takes it for a pointer.
bool Region::is_repeated_by(const ConstructCall& call) const {
  const abi::MapArrays& maps = call.maps;
  if (call.kernel_key != call_.kernel_key || maps.count != call_.maps.count ||
      images_.generation() != known_generation_ || kernel_->variables->has_shared) {
    return false;
  }
  const std::vector<device::KernelPointer>& pointers = kernel_->kernel->pointers;
  auto pointer = pointers.begin();
  uint32_t arguments = 0;
  for (int32_t i = 0; i < maps.count; ++i) {
    const MapItem& item = items_.items[i];
    arguments += item.has(abi::kTargetParameter) ? 1 : 0;
    bool matters = item.role != Role::kLiteral;
    for (; pointer != pointers.end() && pointer->argument < arguments; ++pointer) {
      matters = true;
    }
    const bool is_same = as_address(maps.bases[i]) == (item.slot != 0 ? item.slot : item.base) &&
                         as_address(maps.begins[i]) == item.begin &&
                         std::cmp_equal(maps.sizes[i], item.bytes);
    if (static_cast<uint64_t>(maps.types[i]) != item.flags || (matters && !is_same)) {
      return false;
    }
  }
  return true;
}

Status Region::repeat(const ConstructCall& call) {
  if (call.launch != call_.launch) {
    call_.launch = call.launch;
    GANTRY_ASSIGN(shape_,
                  choose_shape(device_.handle().info(), kernel_->kernel->traits, call.launch));
  }
  for (int32_t i = 0; i < call.maps.count; ++i) {
    if (MapItem& item = items_.items[i]; item.role == Role::kLiteral) {
      item.device_base = as_address(call.maps.bases[i]);
    }
  }
  return launch(0);
}

}  // namespace gantry
