#include "plugins-nextgen/amdgpu/platform.h"

#include <algorithm>

#include "plugins-nextgen/amdgpu/faults.h"

namespace gantry::amdgpu {
namespace {

constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;

const Platform* current = nullptr;
constinit thread_local bool runs_handlers = false;

uint64_t scale(uint64_t value, uint64_t multiplier, uint64_t divisor) {
  __uint128_t scaled = static_cast<__uint128_t>(value) * multiplier / divisor;
  return std::min<__uint128_t>(scaled, UINT64_MAX);
}

void apply_settings(const gantry_services& services, uint64_t ticks_per_second, Gpu& gpu) {
  gantry_device_info& info = gpu.info;
  info.max_async_copy_bytes = services.setting_number("LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES");
  info.teams_per_unit = services.setting_number("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU");
  info.spin_nanoseconds = scale(services.setting_number("LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT"),
                                kNanosecondsPerSecond, ticks_per_second);
  // Queues share a hardware queue, and each has room for 128 points on its timeline.
  info.queue_depth = std::clamp<uint64_t>(
      services.setting_number("LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE") / 4, 16, 96);
  // An engine runs its copies in order, so a copy that waits there blocks all the others.
  info.max_waiting_copy_bytes = 0;
  info.light_iterations = 2;
  info.in_place_threads = 1024;
  info.features |=
      GANTRY_FEATURE_GROWS_STACK | GANTRY_FEATURE_NAMES_FAULTS | GANTRY_FEATURE_SHARES_CONCURRENTLY;
  // The driver may refuse HSA_XNACK=1, so the instruction set's name is what counts.
  if (gpu.isas[0].xnack == TargetId::Feature::kOn) {
    info.features |= GANTRY_FEATURE_REACHES_HOST_MEMORY;
    if (services.setting_number("OMPX_APU_MAPS") != 0 || gpu.is_apu()) {
      info.features |= GANTRY_FEATURE_PREFERS_HOST_MEMORY;
    }
  }
}

Result<Platform> read_platform(const gantry_services& services) {
  auto number = [&](const char* name) {
    return static_cast<uint32_t>(services.setting_number(name));
  };
  const char* xnack = services.setting_text("HSA_XNACK");
  Platform found{};
  found.options = {
      .hardware_queues = number("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES"),
      .queue_packets = number("LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE"),
      .tracks_busy_queues = number("LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING") != 0,
      .initial_signals = number("LIBOMPTARGET_AMDGPU_NUM_INITIAL_HSA_SIGNALS"),
      .alternates_engines = number("LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES") != 0,
      .asks_for_xnack = xnack != nullptr && std::string_view(xnack) == "1",
  };
  GANTRY_TRY(
      ROCR_CALL(hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &found.ticks_per_second));
  GANTRY_ASSIGN(found.gpus, find_gpus());
  for (Gpu& gpu : found.gpus) {
    apply_settings(services, found.ticks_per_second, gpu);
  }
  return found;
}

}  // namespace

uint64_t Platform::to_ticks(uint64_t nanoseconds) const {
  return scale(nanoseconds, ticks_per_second, kNanosecondsPerSecond);
}

uint64_t Platform::to_nanoseconds(uint64_t ticks) const {
  return scale(ticks, kNanosecondsPerSecond, ticks_per_second);
}

Status start_platform(const gantry_services& services) {
  GANTRY_TRY(bind_rocr());
  if (Status started = ROCR_CALL(hsa_init); !started.ok()) {
    return error(GANTRY_ERROR_UNAVAILABLE,
                 "{}; ROCr needs the amdgpu driver, and permission to open /dev/kfd",
                 started.message());
  }
  Result<Platform> found = read_platform(services);
  if (!found.ok()) {
    stop_platform();
    return found.take_status();
  }
  current = new Platform(std::move(*found));
  warn_if_failed(ROCR_CALL(hsa_amd_async_function, [](void*) { runs_handlers = true; }, nullptr));
  return {};
}

void stop_platform() {
  delete std::exchange(current, nullptr);
  if (!has_had_page_fault()) {
    warn_if_failed(ROCR_CALL(hsa_shut_down));
  }
}

bool is_on_handler_thread() {
  return runs_handlers;
}

const Platform& platform() {
  return *current;
}

}  // namespace gantry::amdgpu
