#include "runtime/objects/locate.h"

#include "runtime/objects/device_list.h"
#include "runtime/objects/user_memory.h"

namespace gantry {
namespace {

Result<Location> find_in_records(Device& device, AddressRange range) {
  UserMemory& memory = UserMemory::of(&device);
  void* const address = as_pointer(range.begin);
  std::optional<gantry_memory_kind> kind = memory.kind_of(address);
  if (!kind && device.memory(GANTRY_MEMORY_DEVICE).use_of(address) != Allocator::Use::kForeign) {
    kind = GANTRY_MEMORY_DEVICE;
  }
  if (kind) {
    GANTRY_TRY(memory.check(range));
    return Location{&device, *kind, range.begin};
  }
  const void* pinned = device.pinned_ranges().device_address(address, range.bytes(), false);
  return pinned != nullptr ? Location{&device, GANTRY_MEMORY_PINNED, as_address(pinned)}
                           : Location();
}

// It may be a variable of an image, or another library's.
Result<Location> ask_vendor(Device& device, AddressRange range) {
  GANTRY_ASSIGN(const auto info, device.handle().pointer_info(as_pointer(range.begin)));
  if (!info || info->kind == GANTRY_POINTER_UNKNOWN) {
    return Location();
  }
  if (info->kind == GANTRY_POINTER_DEVICE) {
    GANTRY_TRY(UserMemory::of(&device).check(range));
    return Location{&device, GANTRY_MEMORY_DEVICE, range.begin};
  }
  return range.bytes() <= info->bytes
             ? Location{&device, GANTRY_MEMORY_PINNED, as_address(info->device_address)}
             : Location();
}

}  // namespace

Result<Location> locate(Device& preferred, AddressRange range) {
  DeviceList& devices = DeviceList::get();
  const int count = devices.count();
  for (const auto find : {find_in_records, ask_vendor}) {
    for (int step = 0; step < count; ++step) {
      Device& device = devices.device((preferred.handle().number() + step) % count);
      GANTRY_ASSIGN(const Location found, device.is_usable() ? find(device, range) : Location());
      if (found.device != nullptr) {
        return found;
      }
    }
  }
  return Location();
}

}  // namespace gantry
