#include "plugins-nextgen/cuda/host_memory.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

namespace gantry::cuda {
namespace {

Status register_range(void* host, size_t bytes) {
  return CUDA_CALL(cuMemHostRegister, host, bytes,
                   CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
}

// The driver pins a range once for the whole process, so devices that pin the same one share it.
struct Registrations {
  struct Range {
    size_t bytes;
    size_t users;
  };

  std::mutex mutex;
  std::map<void*, Range> ranges;
};

Registrations& registrations() {
  static auto* const instance = new Registrations;
  return *instance;
}

}  // namespace

// cudaDeviceReset unmaps what cuMemHostAlloc gave, while the common layer goes on polling for
// kernels' output and filling its staging buffers. Pages of our own are only unregistered.
Result<void*> allocate_pinned(gantry_device& device, size_t bytes) {
  void* address = nullptr;
  if (!device.reaches_registered_memory) {
    GANTRY_TRY(CUDA_CALL(cuMemHostAlloc, &address, bytes,
                         CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    return address;
  }
  // They are shared, or after a fork our first write would move us to a copy that is not pinned.
  address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "mmap: {}", std::strerror(errno));
  }
  if (Status registered = register_range(address, bytes); !registered.ok()) {
    munmap(address, bytes);
    return registered;
  }
  std::scoped_lock lock(device.mutex);
  device.mapped_bytes[address] = bytes;
  return address;
}

Status free_pinned(gantry_device& device, void* address) {
  std::unique_lock lock(device.mutex);
  const auto mapping = device.mapped_bytes.extract(address);
  lock.unlock();
  if (mapping.empty()) {
    return CUDA_CALL(cuMemFreeHost, address);
  }
  GANTRY_TRY(CUDA_CALL(cuMemHostUnregister, address));
  munmap(address, mapping.mapped());
  return {};
}

Status host_pin(gantry_device* device, void* host, size_t bytes, void** device_address) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  std::scoped_lock lock(registrations().mutex);
  auto found = registrations().ranges.find(host);
  if (found == registrations().ranges.end()) {
    GANTRY_TRY(register_range(host, bytes));
    registrations().ranges[host] = {.bytes = bytes, .users = 1};
  } else if (bytes <= found->second.bytes) {
    ++found->second.users;
  } else {
    // A registration cannot grow, and the driver refuses a copy that spans two.
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "the range overlaps the {} bytes at {}, which another device has locked",
                 found->second.bytes, host);
  }
  // Copies name registered memory by the host's address.
  *device_address = host;
  return {};
}

Status host_unpin(gantry_device* device, void* host) {
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  std::scoped_lock lock(registrations().mutex);
  auto found = registrations().ranges.find(host);
  if (found == registrations().ranges.end()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} is not pinned", host);
  }
  if (--found->second.users > 0) {
    return {};
  }
  registrations().ranges.erase(found);
  return CUDA_CALL(cuMemHostUnregister, host);
}

}  // namespace gantry::cuda
