#include "libomptarget/mapping/kernel_reach.h"

namespace gantry {
namespace {

using device::KernelPointer;

// The vendor's other libraries may have given the program managed or pinned memory, so only that of
// our own allocator counts.
bool is_null_or_on_device(uintptr_t address, Device& device) {
  return address == 0 ||
         device.memory(GANTRY_MEMORY_DEVICE).use_of(as_pointer(address)) == Allocator::Use::kInUse;
}

bool points_into_device(const MapItem& item, Device& device) {
  if (item.is_private()) {
    return true;
  }
  if (item.role != MapItem::Role::kMapped || item.mapping == nullptr) {
    return is_null_or_on_device(item.device_base, device);
  }
  return item.mapping->kind != Mapping::Kind::kAssociated ||
         is_null_or_on_device(item.mapping->device, device);
}

// What the device will hold at that offset from the item's base. Only an attached pointer is known
// once it has been uploaded, since a program may change any other.
std::optional<uintptr_t> pointer_in(const MapItem& item, uint32_t offset, const Transfer& upload,
                                    const MappingTable& table) {
  const auto slot = AddressRange::of(item.device_base + offset, sizeof(uintptr_t));
  if (const auto found = std::ranges::find(upload.pointers, slot.begin, &Transfer::Pointer::device);
      found != upload.pointers.end()) {
    return found->value;
  }
  std::optional<uintptr_t> value;
  for (const Transfer::Item& piece : upload.items) {
    if (AddressRange::of(piece.device, piece.bytes).contains(slot)) {
      std::memcpy(&value.emplace(), as_pointer(piece.host + (slot.begin - piece.device)),
                  slot.bytes());
      return value;
    }
  }
  const auto on_host = AddressRange::of(item.base + offset, slot.bytes());
  if (item.mapping != nullptr && item.mapping->host.contains(on_host)) {
    table.for_each_attachment(on_host, [&](uintptr_t attached, uintptr_t attached_value) {
      value = attached == on_host.begin ? std::optional(attached_value) : std::nullopt;
    });
  }
  return value;
}

}  // namespace

bool has_memory_of_its_own(DataEnvironment& environment) {
  Device& device = environment.device();
  const gantry_device_info& info = device.handle().info();
  return info.type != GANTRY_DEVICE_CPU && !environment.uses_host_memory() &&
         (info.missing_memory_kinds & 1U << GANTRY_MEMORY_DEVICE) == 0 &&
         &environment.allocator() == &device.memory(GANTRY_MEMORY_DEVICE);
}

bool stays_on_device(const Kernel& kernel, const MapItems& items, const Transfer& upload,
                     Device& device, const MappingTable* table) {
  auto is_safe = [&](const MapItem& item, KernelPointer pointer) {
    if (pointer.offset == KernelPointer::kItself) {
      return points_into_device(item, device);
    }
    const std::optional<uintptr_t> value =
        table != nullptr ? pointer_in(item, pointer.offset, upload, *table) : std::nullopt;
    return value && is_null_or_on_device(*value, device);
  };
  // The list is sorted by argument.
  auto next = kernel.pointers.begin();
  uint32_t argument = 0;
  for (const MapItem& item : items.items) {
    if (!item.has(abi::kTargetParameter)) {
      continue;
    }
    for (; next != kernel.pointers.end() && next->argument == argument; ++next) {
      if (!is_safe(item, *next)) {
        return false;
      }
    }
    ++argument;
  }
  return kernel.traits.needs.lists_its_pointers != 0 && next == kernel.pointers.end();
}

}  // namespace gantry
