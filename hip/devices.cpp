#include "hip/devices.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "hip/events.h"
#include "hip/memory.h"
#include "hip/registry.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

// Access is never really taken away again, since copies between the devices use it too.
struct Peers {
  std::mutex mutex;
  std::set<std::pair<int, int>> enabled;
};

int saturated(uint64_t figure) {
  return static_cast<int>(std::min<uint64_t>(figure, INT_MAX));
}

// Of sm_90, gfx90a or gfx1100. Other devices' kernels are read as those of sm_70 are.
std::pair<int, int> version_of(std::string_view architecture) {
  const std::string_view chip = architecture.substr(0, architecture.find(':'));
  if (!chip.starts_with("sm_") && !chip.starts_with("gfx")) {
    return {7, 0};
  }
  const std::string digits(chip.substr(3, chip.size() - (chip.starts_with("gfx") ? 4 : 3)));
  const auto number = static_cast<int>(std::strtol(digits.c_str(), nullptr, 10));
  return {number / 10, number % 10};
}

// Runs `use(properties)`.
template <class Use>
hipError_t with_properties(int device, bool has_results, Use use) {
  return call([&] {
    hipDeviceProp_t properties{};
    HIP_TRY(require(has_results));
    HIP_TRY(describe_device(device, properties));
    return use(properties);
  });
}

hipError_t check_peer(int peer) {
  HIP_TRY(check_device(peer));
  return require(peer != this_thread.device, hipErrorInvalidDevice);
}

}  // namespace

hipError_t describe_device(int device, hipDeviceProp_t& properties) {
  gantry_device_properties own{};
  HIP_TRY(check_device(device));
  HIP_TRY(gantry_device_get_properties(device, &own));
  auto figure = [&](gantry_device_attribute attribute) {
    uint64_t value = 0;
    gantry_device_get_attribute(device, attribute, &value);
    return value;
  };
  const auto [major, minor] = version_of(own.architecture);
  const int threads = saturated(own.max_threads_per_block);
  const uint64_t pci = figure(GANTRY_DEVICE_PCI_ADDRESS);
  properties = {
      .totalGlobalMem = own.memory_bytes,
      .totalConstMem = 64 << 10,  // the least of any vendor's
      .sharedMemPerBlock = own.max_shared_bytes,
      .sharedMemPerBlockOptin = own.max_shared_bytes,
      .sharedMemPerMultiprocessor = figure(GANTRY_DEVICE_SHARED_BYTES_PER_UNIT),
      .maxSharedMemoryPerMultiProcessor = figure(GANTRY_DEVICE_SHARED_BYTES_PER_UNIT),
      .memPitch = INT_MAX,
      .textureAlignment = 256,
      .major = major,
      .minor = minor,
      .multiProcessorCount = saturated(own.compute_units),
      .warpSize = saturated(own.warp_size),
      .regsPerBlock = saturated(figure(GANTRY_DEVICE_REGISTERS_PER_BLOCK)),
      .maxThreadsPerBlock = threads,
      .maxThreadsPerMultiProcessor = saturated(figure(GANTRY_DEVICE_THREADS_PER_UNIT)),
      .maxThreadsDim = {threads, threads, std::min(threads, 64)},  // likewise
      .maxGridSize = {saturated(own.max_blocks[0]), saturated(own.max_blocks[1]),
                      saturated(own.max_blocks[2])},
      .clockRate = saturated(figure(GANTRY_DEVICE_CORE_CLOCK_KHZ)),
      .clockInstructionRate = saturated(figure(GANTRY_DEVICE_TIMER_HZ) / 1000),
      .memoryClockRate = saturated(figure(GANTRY_DEVICE_MEMORY_CLOCK_KHZ)),
      .memoryBusWidth = saturated(figure(GANTRY_DEVICE_MEMORY_BUS_BITS)),
      .l2CacheSize = saturated(figure(GANTRY_DEVICE_CACHE_BYTES)),
      .pciDomainID = saturated(pci >> 16),
      .pciBusID = saturated(pci >> 8 & 0xff),
      .pciDeviceID = saturated(pci >> 3 & 0x1f),
      .computeMode = hipComputeModeDefault,
      .integrated = saturated(figure(GANTRY_DEVICE_IS_INTEGRATED)),
      .canMapHostMemory = 1,
      .unifiedAddressing = 1,
      .managedMemory = 1,
      .concurrentManagedAccess = saturated(figure(GANTRY_DEVICE_SHARES_CONCURRENTLY)),
      .pageableMemoryAccess = saturated(figure(GANTRY_DEVICE_REACHES_HOST_MEMORY)),
      .concurrentKernels = 1,
  };
  std::snprintf(properties.name, sizeof properties.name, "%s", own.name);
  std::snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", own.architecture);
  return hipSuccess;
}

bool has_peer_access(int device, int peer) {
  std::scoped_lock lock(the<Peers>().mutex);
  return the<Peers>().enabled.contains({device, peer});
}

GANTRY_HIP_EXPORT hipError_t hipInit(unsigned flags) {
  return call([&] { return flags == 0 ? check_device(0) : hipErrorInvalidValue; });
}

GANTRY_HIP_EXPORT hipError_t hipDriverGetVersion(int* version) {
  return hipRuntimeGetVersion(version);
}

GANTRY_HIP_EXPORT hipError_t hipRuntimeGetVersion(int* version) {
  return call([&] {
    HIP_TRY(require(version != nullptr));
    *version = HIP_VERSION;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipGetDeviceCount(int* count) {
  return call([&] {
    HIP_TRY(gantry_device_get_count(count));
    return require(*count > 0, hipErrorNoDevice);
  });
}

GANTRY_HIP_EXPORT hipError_t hipGetDevice(int* device) {
  return hipDeviceGet(device, this_thread.device);
}

GANTRY_HIP_EXPORT hipError_t hipSetDevice(int device) {
  return hipDeviceGet(&this_thread.device, device);
}

GANTRY_HIP_EXPORT hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return call([&] {
    HIP_TRY(require(device != nullptr));
    HIP_TRY(check_device(ordinal));
    *device = ordinal;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return call([&] {
    return properties != nullptr ? describe_device(device, *properties) : hipErrorInvalidValue;
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                   int device) {
  return with_properties(device, value != nullptr, [&](const hipDeviceProp_t& properties) {
    switch (attribute) {
#define __GANTRY_ATTRIBUTE(name, number, field) \
  case name:                                    \
    *value = saturated(properties.field);       \
    return hipSuccess;
#include <hip/detail/attributes.def>
#undef __GANTRY_ATTRIBUTE
    }
    return hipErrorInvalidValue;
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return with_properties(device, name != nullptr && length > 0, [&](const hipDeviceProp_t& found) {
    std::snprintf(name, length, "%s", found.name);
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return with_properties(device, bytes != nullptr, [&](const hipDeviceProp_t& found) {
    *bytes = found.totalGlobalMem;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceComputeCapability(int* major, int* minor,
                                                        hipDevice_t device) {
  HIP_TRY(hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device));
  return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

GANTRY_HIP_EXPORT hipError_t hipDeviceSynchronize() {
  return call([] {
    HIP_TRY(check_device(this_thread.device));
    return as_hip(gantry_device_synchronize(this_thread.device));
  });
}

// OpenMP shares the device, so only what HIP's calls have made goes.
GANTRY_HIP_EXPORT hipError_t hipDeviceReset() {
  HIP_TRY(hipDeviceSynchronize());
  return call([] {
    const int device = this_thread.device;
    reset_streams(device);
    reset_events(device);
    reset_programs(device);
    reset_memory(device);
    std::scoped_lock lock(the<Peers>().mutex);
    std::erase_if(the<Peers>().enabled,
                  [&](auto pair) { return pair.first == device || pair.second == device; });
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return call([&] {
    HIP_TRY(require(can_access != nullptr));
    HIP_TRY(check_device(device));
    HIP_TRY(check_device(peer));
    const gantry_error_code code = gantry_device_enable_peer(device, peer);
    *can_access = code == GANTRY_SUCCESS ? 1 : 0;
    return as_hip(code, GANTRY_ERROR_UNSUPPORTED, hipSuccess);
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return call([&] {
    HIP_TRY(require(flags == 0));
    HIP_TRY(check_peer(peer));
    HIP_TRY(as_hip(gantry_device_enable_peer(this_thread.device, peer), GANTRY_ERROR_UNSUPPORTED,
                   hipErrorPeerAccessUnsupported));
    std::scoped_lock lock(the<Peers>().mutex);
    return require(the<Peers>().enabled.emplace(this_thread.device, peer).second,
                   hipErrorPeerAccessAlreadyEnabled);
  });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceDisablePeerAccess(int peer) {
  return call([&] {
    HIP_TRY(check_peer(peer));
    std::scoped_lock lock(the<Peers>().mutex);
    return require(the<Peers>().enabled.erase({this_thread.device, peer}) > 0,
                   hipErrorPeerAccessNotEnabled);
  });
}

GANTRY_HIP_EXPORT hipError_t hipSetDeviceFlags(unsigned flags) {
  return call([&] { return require(flags < 2 * hipDeviceMapHost); });
}

GANTRY_HIP_EXPORT hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference) {
  return call(
      [&] { return require(static_cast<unsigned>(preference) <= hipFuncCachePreferEqual); });
}

}  // namespace gantry::hip
