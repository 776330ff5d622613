// The one clock behind every timestamp, on the host and on the devices.
#pragma once

#include <chrono>
#include <cstdint>

namespace gantry::sim::hsa {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kSystemTicksPerSecond = 1'000'000'000;

inline uint64_t system_ticks() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

}  // namespace gantry::sim::hsa
