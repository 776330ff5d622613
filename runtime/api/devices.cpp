// gantry.h: devices.
#include "runtime/api/call.h"

namespace gantry {
namespace {

uint64_t pci_address_of(const gantry_device_info& info) {
  uint64_t address = 0;
  char* rest = const_cast<char*>(info.pci_address);
  for (const int shift : {16, 8, 3, 0}) {
    address |= std::strtoul(rest, &rest, 16) << shift;
    rest += *rest != '\0' ? 1 : 0;
  }
  return address;
}

Result<uint64_t> read_attribute(Device& device, gantry_device_attribute attribute) {
  const DeviceHandle& handle = device.handle();
  const gantry_device_info& info = handle.info();
  switch (attribute) {
    case GANTRY_DEVICE_FREE_BYTES:
      GANTRY_TRY(on_device(&device, device.open()));
      return device.memory(GANTRY_MEMORY_DEVICE).free_bytes();
    case GANTRY_DEVICE_THREADS_PER_UNIT:
      return uint64_t{info.max_threads_per_unit};
    case GANTRY_DEVICE_SHARED_BYTES_PER_UNIT:
      return uint64_t{std::max(info.shared_bytes_per_unit, info.max_shared_bytes)};
    case GANTRY_DEVICE_REGISTERS_PER_BLOCK:
      return uint64_t{info.registers_per_block};
    case GANTRY_DEVICE_CACHE_BYTES:
      return info.cache_bytes;
    case GANTRY_DEVICE_CORE_CLOCK_KHZ:
      return uint64_t{info.core_clock_khz};
    case GANTRY_DEVICE_MEMORY_CLOCK_KHZ:
      return uint64_t{info.memory_clock_khz};
    case GANTRY_DEVICE_MEMORY_BUS_BITS:
      return uint64_t{info.memory_bus_bits};
    case GANTRY_DEVICE_TIMER_HZ:
      return info.clock_hz;
    case GANTRY_DEVICE_PCI_ADDRESS:
      return pci_address_of(info);
    case GANTRY_DEVICE_REACHES_HOST_MEMORY:
      return uint64_t{handle.has(GANTRY_FEATURE_REACHES_HOST_MEMORY)};
    case GANTRY_DEVICE_SHARES_CONCURRENTLY:
      return uint64_t{handle.has(GANTRY_FEATURE_SHARES_CONCURRENTLY)};
    case GANTRY_DEVICE_IS_INTEGRATED:
      return uint64_t{info.type == GANTRY_DEVICE_CPU ||
                      handle.has(GANTRY_FEATURE_PREFERS_HOST_MEMORY)};
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "there is no attribute {}",
               static_cast<int>(attribute));
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_device_get_count(int* count) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(count, "count"));
    *count = DeviceList::get().count();
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_get_attribute(int device,
                                                            gantry_device_attribute attribute,
                                                            uint64_t* value) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(value, "value"));
    GANTRY_ASSIGN(Device * found, find_device(device));
    GANTRY_ASSIGN(*value, read_attribute(*found, attribute));
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_enable_peer(int device, int peer) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(Device * user, open_device(device));
    GANTRY_ASSIGN(Device * owner, open_device(peer));
    if (user == owner || !user->can_copy_from(*owner)) {
      return error(GANTRY_ERROR_UNSUPPORTED, "device {} cannot be a peer of device {}", peer,
                   device);
    }
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_get_properties(int device,
                                                             gantry_device_properties* properties) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(properties, "properties"));
    GANTRY_ASSIGN(const Device* found, find_device(device));
    const DeviceHandle& handle = found->handle();
    const gantry_device_info& info = handle.info();
    *properties = {
        .type = info.type,
        .name = info.name,
        .plugin = handle.plugin_name(),
        .architecture = info.architecture,
        .memory_bytes = info.memory_bytes,
        .compute_units = info.compute_units,
        .warp_size = info.warp_size,
        .max_threads_per_block = info.max_threads_per_block,
        .max_shared_bytes = info.max_shared_bytes,
        .max_blocks = {info.max_blocks[0], info.max_blocks[1], info.max_blocks[2]},
    };
    return {};
  });
}

}  // namespace gantry
