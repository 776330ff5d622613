#include "plugins-nextgen/amdgpu/device.h"

#include <algorithm>

#include "plugins-nextgen/amdgpu/faults.h"
#include "support/bytes.h"
#include "support/log.h"

namespace gantry::amdgpu {
namespace {

constexpr uint32_t kDefaultStackBytes = 16 * kKiB;
// ROCr gives a wave at most 8191 KiB of scratch memory.
constexpr uint32_t kMostPrivateBytes = 8191 * kKiB / 64;
constexpr uint32_t kStackAlignment = 16;

}  // namespace

Device::Device(const Gpu& opened)
    : gpu(opened),
      hardware_queues(opened, platform().options, health),
      engines(opened, platform().options),
      stack_bytes_(kDefaultStackBytes) {
  watch(*this);
}

Device::~Device() {
  stop_watching(*this);
}

Status Device::start() {
  GANTRY_TRY(health.check());
  GANTRY_TRY(signals.reserve(platform().options.initial_signals));
  return hardware_queues.start();
}

void Device::set_stack_bytes(uint64_t bytes) {
  if (bytes > kMostPrivateBytes) {
    log(GANTRY_LOG_WARN, "amdgpu: a thread's stack cannot have {} bytes; it gets {}", bytes,
        kMostPrivateBytes);
  }
  stack_bytes_ = std::min<uint64_t>(bytes, kMostPrivateBytes);
}

uint32_t Device::private_bytes(uint32_t fixed_bytes, bool has_dynamic_stack) const {
  if (!has_dynamic_stack || fixed_bytes >= kMostPrivateBytes) {
    return fixed_bytes;
  }
  return std::min<uint64_t>(align_up(fixed_bytes + stack_bytes_, kStackAlignment),
                            kMostPrivateBytes);
}

}  // namespace gantry::amdgpu
