// What ROCr asks of the graphics driver, through libdrm. These hide that library's own functions.
#pragma GCC visibility push(default)
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <xf86drm.h>
#pragma GCC visibility pop

#include <fcntl.h>

#include "simulators/hsa/kfd/driver.h"

using gantry::sim::hsa::Chip;
using gantry::sim::hsa::kfd::Driver;
using gantry::sim::hsa::kfd::platform;

struct amdgpu_device {
  gantry::File file;
  const Chip& chip;
  std::string name = fmt::format("Simulated {}", chip.name);
};

// NOLINTBEGIN(readability-identifier-naming): the names are libdrm's.
int drmOpenRender(int minor) {
  return open(fmt::format("/dev/dri/renderD{}", minor).c_str(), O_RDWR | O_CLOEXEC);
}

int drmClose(int fd) {
  return close(fd);
}
// NOLINTEND(readability-identifier-naming)

int amdgpu_device_initialize(int fd, uint32_t* major_version, uint32_t* minor_version,
                             amdgpu_device_handle* device_handle) {
  Driver* driver = Driver::behind(fd);
  if (driver == nullptr) {
    return -EINVAL;
  }
  const unsigned gpu = driver->gpu_behind(fd);
  *major_version = 3;
  *minor_version = 57;
  *device_handle = new amdgpu_device{gantry::File(driver->open(gpu)), *platform().gpus[gpu]};
  return 0;
}

int amdgpu_device_deinitialize(amdgpu_device_handle device_handle) {
  delete device_handle;
  return 0;
}

int amdgpu_device_get_fd(amdgpu_device_handle device_handle) {
  return device_handle->file.get();
}

const char* amdgpu_get_marketing_name(amdgpu_device_handle dev) {
  return dev->name.c_str();
}

int amdgpu_query_gpu_info(amdgpu_device_handle dev, amdgpu_gpu_info* info) {
  // ROCr's support for images, which HIP asks about, crashes without a family that it knows.
  constexpr uint32_t kGfx11Family = 145;
  *info = {};
  info->family_id = dev->chip.generation == gantry::sim::hsa::Generation::kGfx11 ? kGfx11Family
                                                                                 : AMDGPU_FAMILY_AI;
  info->ids_flags = platform().apu ? AMDGPU_IDS_FLAGS_FUSION : 0;
  info->gpu_counter_freq = dev->chip.realtime_hz / 1000;
  return 0;
}
