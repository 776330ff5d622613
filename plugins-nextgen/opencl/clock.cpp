#include "plugins-nextgen/opencl/clock.h"

#include <chrono>
#include <thread>

namespace gantry::opencl {
namespace {

#ifdef __x86_64__
// The processor does not say how fast its counter runs.
uint64_t measure_cycle_counter() {
  struct Reading {
    uint64_t cycles = 0;
    std::chrono::steady_clock::time_point time;
  };
  // Of a few tries, the quickest is one that nothing has interrupted.
  auto read = [] {
    Reading best;
    uint64_t least = UINT64_MAX;
    for (int tries = 0; tries < 8; ++tries) {
      const Reading reading = {__builtin_ia32_rdtsc(), std::chrono::steady_clock::now()};
      if (const uint64_t taken = __builtin_ia32_rdtsc() - reading.cycles; taken < least) {
        least = taken;
        best = reading;
      }
    }
    return best;
  };
  const Reading first = read();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const Reading second = read();
  return static_cast<uint64_t>(static_cast<double>(second.cycles - first.cycles) /
                               std::chrono::duration<double>(second.time - first.time).count());
}
#else
uint64_t measure_cycle_counter() {
  return 0;
}
#endif

uint64_t cycles_per_second() {
  static const uint64_t rate = measure_cycle_counter();
  return rate;
}

}  // namespace

Clock clock_of(const Hardware& device) {
  if (device.has("cl_khr_kernel_clock") || device.kind == Hardware::kIntelGpu) {
    return Clock::kDrivers;
  }
  const bool is_pocl_cpu = device.kind == Hardware::kPocl && device.type == GANTRY_DEVICE_CPU;
  return is_pocl_cpu && cycles_per_second() != 0 ? Clock::kCycles : Clock::kNone;
}

// OpenCL does not give the rate of the kernels' clock, which is taken to be that of its profiling.
uint64_t clock_hz_of(const Hardware& device) {
  if (clock_of(device) == Clock::kCycles) {
    return cycles_per_second();
  }
  return 1'000'000'000 /
         std::max<size_t>(device.number<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION), 1);
}

}  // namespace gantry::opencl
