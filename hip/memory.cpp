#include "hip/memory.h"

#include "hip/devices.h"
#include "hip/owned.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

struct Allocations : Owned<void*> {};
struct Registrations : Owned<void*> {};

// The host's memory serves where a device has none that moves.
gantry_error_code allocate_on(int device, gantry_memory_kind kind, size_t bytes, void*& address) {
  const gantry_error_code code = gantry_memory_allocate(device, kind, bytes, &address);
  return code == GANTRY_ERROR_UNSUPPORTED && kind == GANTRY_MEMORY_SHARED
             ? gantry_memory_allocate(device, GANTRY_MEMORY_COHERENT, bytes, &address)
             : code;
}

hipError_t allocate(int device, gantry_memory_kind kind, size_t bytes, void** address) {
  HIP_TRY(require(address != nullptr));
  *address = nullptr;
  HIP_TRY(check_device(device));
  if (bytes > 0) {
    HIP_TRY(allocate_on(device, kind, bytes, *address));
    the<Allocations>().add(*address, device);
  }
  return hipSuccess;
}

hipError_t describe(const void* address, gantry_memory_properties& properties) {
  HIP_TRY(check_device(this_thread.device));
  return as_hip(gantry_memory_get_properties(this_thread.device, address, &properties));
}

bool is_on_host(const gantry_memory_properties& properties) {
  return properties.kind == GANTRY_MEMORY_PINNED || properties.kind == GANTRY_MEMORY_COHERENT;
}

hipError_t release(void* address) {
  HIP_TRY(gantry_memory_free(address));
  the<Allocations>().remove(address);
  return hipSuccess;
}

// Waits for every device whose work may use the memory.
hipError_t wait_for_users(const gantry_memory_properties& memory) {
  int count = 0;
  HIP_TRY(gantry_device_get_count(&count));
  for (int device = 0; device < count; ++device) {
    if (device == memory.device || memory.kind != GANTRY_MEMORY_DEVICE ||
        has_peer_access(device, memory.device)) {
      HIP_TRY(gantry_device_synchronize(device));
    }
  }
  return hipSuccess;
}

hipError_t free_when_unused(void* address) {
  if (address == nullptr) {
    return check_device(this_thread.device);
  }
  gantry_memory_properties memory{};
  HIP_TRY(describe(address, memory));
  HIP_TRY(require(memory.device >= 0));
  HIP_TRY(wait_for_users(memory));
  return release(address);
}

}  // namespace

hipError_t allocate_managed(int device, size_t bytes, void*& address) {
  HIP_TRY(check_device(device));
  return as_hip(allocate_on(device, GANTRY_MEMORY_SHARED, bytes, address));
}

void reset_memory(int device) {
  for (void* address : the<Allocations>().take_all(device)) {
    gantry_memory_free(address);
  }
  for (void* host : the<Registrations>().take_all(device)) {
    gantry_memory_unpin(device, host);
  }
}

GANTRY_HIP_EXPORT hipError_t hipMalloc(void** address, size_t bytes) {
  return call([&] { return allocate(this_thread.device, GANTRY_MEMORY_DEVICE, bytes, address); });
}

GANTRY_HIP_EXPORT hipError_t hipMallocPitch(void** address, size_t* pitch, size_t width,
                                            size_t height) {
  return call([&] {
    constexpr size_t kRowAlignment = 256;
    HIP_TRY(require(pitch != nullptr));
    *pitch = (width + kRowAlignment - 1) & -kRowAlignment;
    size_t bytes = 0;
    HIP_TRY(require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes),
                    hipErrorOutOfMemory));
    return allocate(this_thread.device, GANTRY_MEMORY_DEVICE, bytes, address);
  });
}

GANTRY_HIP_EXPORT hipError_t hipMallocManaged(void** address, size_t bytes, unsigned flags) {
  return call([&] {
    HIP_TRY(require(flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    return allocate(this_thread.device, GANTRY_MEMORY_SHARED, bytes, address);
  });
}

GANTRY_HIP_EXPORT hipError_t hipMallocAsync(void** address, size_t bytes, hipStream_t given) {
  return call([&] {
    Stream stream{};
    HIP_TRY(find_stream(given, stream));
    return allocate(stream.device, GANTRY_MEMORY_DEVICE, bytes, address);
  });
}

// It is always mapped, portable and coherent, which is all that a flag can ask for.
GANTRY_HIP_EXPORT hipError_t hipHostMalloc(void** address, size_t bytes, unsigned flags) {
  return call([&] {
    constexpr unsigned kEither = hipHostMallocCoherent | hipHostMallocNonCoherent;
    constexpr unsigned kKnown = kEither | hipHostMallocPortable | hipHostMallocMapped |
                                hipHostMallocWriteCombined | hipHostMallocNumaUser;
    HIP_TRY(require((flags & ~kKnown) == 0 && (flags & kEither) != kEither));
    return allocate(this_thread.device, GANTRY_MEMORY_COHERENT, bytes, address);
  });
}

GANTRY_HIP_EXPORT hipError_t hipHostAlloc(void** address, size_t bytes, unsigned flags) {
  return hipHostMalloc(address, bytes, flags);
}

GANTRY_HIP_EXPORT hipError_t hipMallocHost(void** address, size_t bytes) {
  return hipHostMalloc(address, bytes, hipHostMallocDefault);
}

GANTRY_HIP_EXPORT hipError_t hipFree(void* address) {
  return call([&] { return free_when_unused(address); });
}

GANTRY_HIP_EXPORT hipError_t hipFreeAsync(void* address, hipStream_t given) {
  return call([&] {
    Stream stream{};
    HIP_TRY(find_stream(given, stream));
    if (address == nullptr) {
      return hipSuccess;
    }
    HIP_TRY(require(the<Allocations>().has(address)));
    auto free_in_turn = [](void* block, gantry_error_code /*outcome*/) {
      gantry_memory_free(block);
    };
    the<Allocations>().remove(address);
    return as_hip(gantry_stream_call(stream.handle, free_in_turn, address));
  });
}

GANTRY_HIP_EXPORT hipError_t hipHostFree(void* address) {
  return hipFree(address);
}

GANTRY_HIP_EXPORT hipError_t hipFreeHost(void* address) {
  return hipFree(address);
}

GANTRY_HIP_EXPORT hipError_t hipHostRegister(void* host, size_t bytes, unsigned flags) {
  return call([&] {
    HIP_TRY(require(flags <= (hipHostRegisterPortable | hipHostRegisterMapped)));
    gantry_memory_properties memory{};
    HIP_TRY(describe(host, memory));
    HIP_TRY(require(memory.device < 0 && !the<Registrations>().has(host),
                    hipErrorHostMemoryAlreadyRegistered));
    HIP_TRY(gantry_memory_pin(this_thread.device, host, bytes));
    the<Registrations>().add(host, this_thread.device);
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipHostUnregister(void* host) {
  return call([&] {
    const std::optional<int> device = the<Registrations>().device_of(host);
    HIP_TRY(require(device.has_value(), hipErrorHostMemoryNotRegistered));
    HIP_TRY(wait_for_users({*device, GANTRY_MEMORY_PINNED}));
    the<Registrations>().remove(host);
    return as_hip(gantry_memory_unpin(*device, host));
  });
}

GANTRY_HIP_EXPORT hipError_t hipHostGetDevicePointer(void** address, void* host, unsigned flags) {
  return call([&] {
    gantry_memory_properties memory{};
    HIP_TRY(require(address != nullptr && flags == 0));
    HIP_TRY(describe(host, memory));
    // Where the vendor cannot pin memory, kernels cannot reach what has been registered.
    HIP_TRY(require(memory.device >= 0 || !the<Registrations>().has(host), hipErrorNotSupported));
    HIP_TRY(require(memory.device >= 0 && memory.kind != GANTRY_MEMORY_DEVICE));
    *address = memory.device_address;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes,
                                                     const void* address) {
  return call([&] {
    gantry_memory_properties memory{};
    HIP_TRY(require(attributes != nullptr && address != nullptr));
    HIP_TRY(describe(address, memory));
    const bool is_managed = memory.kind == GANTRY_MEMORY_SHARED;
    hipMemoryType type = is_managed ? hipMemoryTypeManaged : hipMemoryTypeDevice;
    if (is_on_host(memory)) {
      type = memory.device >= 0 ? hipMemoryTypeHost : hipMemoryTypeUnregistered;
    }
    *attributes = {type, memory.device, memory.device_address,
                   type != hipMemoryTypeDevice ? const_cast<void*>(address) : nullptr, is_managed};
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemGetInfo(size_t* free_bytes, size_t* all_bytes) {
  return call([&] {
    const int device = this_thread.device;
    gantry_device_properties properties{};
    HIP_TRY(require(free_bytes != nullptr && all_bytes != nullptr));
    HIP_TRY(check_device(device));
    HIP_TRY(gantry_device_get_properties(device, &properties));
    *all_bytes = properties.memory_bytes;
    return as_hip(gantry_device_get_attribute(device, GANTRY_DEVICE_FREE_BYTES, free_bytes));
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemPrefetchAsync(const void* address, size_t bytes, int device,
                                                 hipStream_t given) {
  return call([&] {
    Stream stream{};
    HIP_TRY(device != hipCpuDeviceId ? check_device(device) : hipSuccess);
    HIP_TRY(find_stream(given, stream));
    // A stream can move memory only to its own device. Elsewhere it moves when it is touched.
    const bool can_move = device == hipCpuDeviceId || device == stream.device;
    return as_hip(gantry_stream_prefetch(stream.handle, address, can_move ? bytes : 0,
                                         device == hipCpuDeviceId));
  });
}

GANTRY_HIP_EXPORT hipError_t hipMemAdvise(const void* address, size_t bytes, hipMemoryAdvise advice,
                                          int device) {
  return call([&] {
    gantry_memory_properties memory{};
    HIP_TRY(require(advice >= hipMemAdviseSetReadMostly && advice <= hipMemAdviseUnsetAccessedBy));
    HIP_TRY(device != hipCpuDeviceId ? check_device(device) : hipSuccess);
    HIP_TRY(describe(address, memory));
    return require(address != nullptr && bytes > 0 && memory.kind != GANTRY_MEMORY_DEVICE);
  });
}

}  // namespace gantry::hip
