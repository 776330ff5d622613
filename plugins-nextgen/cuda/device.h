// An NVIDIA GPU. Any thread may call anything here.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "plugins-nextgen/cuda/driver.h"

struct gantry_device {
  CUdevice handle;
  // Unless it is adopted, the primary one, which the CUDA runtime and its libraries use too, so
  // that they can work on our memory and streams.
  CUcontext context;
  bool is_adopted = false;
  // These tell that context from a later one with the same handle. Before CUDA 12 a context has no
  // id, and that of a small allocation in it stands in.
  unsigned long long context_id = 0;
  CUdeviceptr sentinel = 0;
  // Whether kernels can use registered memory by the host's address.
  bool reaches_registered_memory = false;

  // How many times in a row a StreamStall has shown that launches wait for their kernels.
  std::atomic<uint32_t> blocking_launches = 0;

  std::mutex mutex;
  // The size of each pinned block whose pages we have mapped ourselves.
  std::map<void*, size_t> mapped_bytes;
  // For the rare allocation that had to be padded to its alignment: what the driver gave us.
  std::map<void*, void*> padded;
  // Blocks that came back misaligned, and were replaced by padded ones. They are freed later,
  // because freeing waits for every running kernel, and allocating must not.
  std::vector<std::pair<gantry_memory_kind, void*>> misaligned;
  // The pinned words of queues that are gone. Freeing one would wait for every running kernel.
  std::vector<gantry_ticket*> spare_progress;
};

namespace gantry::cuda {

// As in sm_90. Zero if the driver does not say.
uint32_t compute_capability(uint32_t index);

// The table's slots of the same names.
Status init(const gantry_services* services, uint32_t* device_count);
Status device_info(uint32_t index, gantry_device_info* info);
Status device_open(uint32_t index, int32_t number, gantry_device** device);
Status device_adopt(uint32_t index, int32_t number, void* context, gantry_device** device);
void device_close(gantry_device* device);
Status device_limit(gantry_device* device, gantry_limit limit, uint64_t value);

}  // namespace gantry::cuda
