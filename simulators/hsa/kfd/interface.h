// Linux's interface to AMD's compute driver, KFD, with what came after version 1.11 of its header.
#pragma once

#include <linux/kfd_ioctl.h>

#include <cstdint>

namespace gantry::sim::hsa::kfd {

// The first version whose events have ages.
constexpr uint32_t kMinorVersion = 14;

struct RuntimeEnableArguments {
  uint64_t debugger_rendezvous;
  uint32_t mode;
  uint32_t capabilities;
};
constexpr unsigned kRuntimeEnableRequest = 0x25;
constexpr uint32_t kDriverDumpsCore = 1U << 31;

// What ROCr writes at the start of an AQL queue's context save area.
struct SaveAreaHeader {
  uint32_t extents[6];
  uint64_t error_address;  // 0 if ROCr expects errors in the queue's inactive signal
  uint32_t error_event;
};

// The GPUs are numbered from 0 here. The driver and libdrm each have their own names for them.
constexpr uint32_t kFirstGpuId = 0x1000;
constexpr int kFirstRenderMinor = 128;

}  // namespace gantry::sim::hsa::kfd
