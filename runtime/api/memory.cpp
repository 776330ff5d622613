// gantry.h: memory.
#include "runtime/api/call.h"
#include "runtime/objects/locate.h"
#include "runtime/objects/user_memory.h"

namespace gantry {
namespace {

// What CUDA and HIP promise, and programs count on for their wide loads.
constexpr size_t kLeastAlignment = 256;

Status allocate(Routine routine, Device& device, gantry_memory_kind kind, size_t bytes,
                void*& address) {
  const Operation operation = {
      .kind = Operation::Kind::kAllocate, .to = {&device.handle()}, .bytes = bytes};
  return observe(routine, operation, [&](Operation* observed) -> Status {
    GANTRY_ASSIGN(address, UserMemory::of(&device).allocate(bytes, kind, kLeastAlignment));
    if (observed != nullptr) {
      observed->to.address = as_address(address);
    }
    return {};
  });
}

Status release(Routine routine, void* address) {
  DeviceList& devices = DeviceList::get();
  for (int number = 0; number < devices.count(); ++number) {
    Device& device = devices.device(number);
    if (const auto kind = UserMemory::of(&device).kind_of(address)) {
      GANTRY_TRY(on_device(&device, device.handle().health()));
      const Operation operation = {.kind = Operation::Kind::kFree,
                                   .to = {&device.handle(), as_address(address)}};
      return on_device(&device, observe(routine, operation, [&](Operation* /*observed*/) {
        return UserMemory::of(&device).free(address, *kind);
      }));
    }
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} was never allocated, or has already been freed",
               address);
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_memory_allocate(int device, gantry_memory_kind kind,
                                                       size_t bytes, void** address) {
  const Routine routine = GANTRY_THIS_ROUTINE;
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(address, "address"));
    if (bytes == 0 || static_cast<unsigned>(kind) >= GANTRY_MEMORY_KINDS) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, bytes == 0 ? "`bytes` is zero" : "`kind` is unknown"};
    }
    GANTRY_ASSIGN(Device * opened, open_device(device));
    return on_device(opened, allocate(routine, *opened, kind, bytes, *address));
  });
}

GANTRY_EXPORT gantry_error_code gantry_memory_free(void* address) {
  const Routine routine = GANTRY_THIS_ROUTINE;
  return api_call(__func__,
                  [&] { return address != nullptr ? release(routine, address) : Status(); });
}

GANTRY_EXPORT gantry_error_code gantry_memory_pin(int device, void* host, size_t bytes) {
  return api_call(__func__, [&]() -> Status {
    if (host == nullptr || bytes == 0 || bytes > UINTPTR_MAX - as_address(host)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} bytes at {} are not a range of memory", bytes,
                   host);
    }
    GANTRY_ASSIGN(Device * opened, open_device(device));
    return on_device(opened, opened->pinned_ranges().pin(host, bytes));
  });
}

GANTRY_EXPORT gantry_error_code gantry_memory_unpin(int device, void* host) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(Device * opened, open_device(device));
    return on_device(opened, opened->pinned_ranges().unpin(host));
  });
}

GANTRY_EXPORT gantry_error_code gantry_memory_get_properties(int device, const void* address,
                                                             gantry_memory_properties* properties) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(properties, "properties"));
    GANTRY_ASSIGN(Device * opened, open_device(device));
    // What has been freed is nobody's.
    const Result<Location> found = locate(*opened, AddressRange::of(as_address(address), 1));
    const Location place = found.ok() ? *found : Location();
    *properties = {place.device != nullptr ? place.device->handle().number() : -1, place.kind,
                   as_pointer(place.device_address)};
    return {};
  });
}

}  // namespace gantry
