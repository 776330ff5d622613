#include "plugins-nextgen/amdgpu/copy_engines.h"

#include "support/bytes.h"
#include "support/log.h"

namespace gantry::amdgpu {
namespace {

// The later engines are built for links between GPUs, and are slow towards the host.
constexpr uint32_t kHostFacingEngines = 0b11;

// A gfx90a, for one, allows its first engine to upload only.
bool offers_two_engines(hsa_agent_t to, hsa_agent_t from) {
  uint32_t engines = 0;
  return rocr.hsa_amd_memory_copy_engine_status(to, from, &engines) == HSA_STATUS_SUCCESS &&
         (engines & kHostFacingEngines) == kHostFacingEngines;
}

hsa_amd_copy_direction_t hsa_direction(gantry_direction direction) {
  if (direction == GANTRY_DEVICE_TO_DEVICE) {
    return hsaDeviceToDevice;
  }
  return direction == GANTRY_HOST_TO_DEVICE ? hsaHostToDevice : hsaDeviceToHost;
}

// ROCr also refuses pitches beyond the engine's fields, and everything when SDMA is turned off.
Status start_rectangle(const gantry_copy_rect& shape, hsa_agent_t agent, uint32_t dependency_count,
                       const hsa_signal_t* dependencies, hsa_signal_t completion) {
  const gantry_copy& row = shape.row;
  if ((as_address(row.to) | as_address(row.from) | shape.to_pitch | shape.from_pitch) % 4 != 0 ||
      row.bytes > UINT32_MAX || shape.rows > UINT32_MAX) {
    return {GANTRY_ERROR_UNSUPPORTED, "SDMA needs rows that start on multiples of 4 bytes"};
  }
  const hsa_pitched_ptr_t to{row.to, shape.to_pitch, 0};
  const hsa_pitched_ptr_t from{const_cast<void*>(row.from), shape.from_pitch, 0};
  const hsa_dim3_t origin{};
  const hsa_dim3_t extent{static_cast<uint32_t>(row.bytes), static_cast<uint32_t>(shape.rows), 1};
  Status started =
      ROCR_CALL(hsa_amd_memory_async_copy_rect, &to, &origin, &from, &origin, &extent, agent,
                hsa_direction(row.direction), dependency_count, dependencies, completion);
  return started.ok() ? Status() : Status(GANTRY_ERROR_UNSUPPORTED, started.message());
}

}  // namespace

CopyEngines::CopyEngines(const Gpu& gpu, const Options& options) : agent_(gpu.agent) {
  if (!options.alternates_engines) {
    return;
  }
  if (rocr.hsa_amd_memory_async_copy_on_engine != nullptr &&
      rocr.hsa_amd_memory_copy_engine_status != nullptr) {
    alternates_[GANTRY_HOST_TO_DEVICE] = offers_two_engines(gpu.agent, gpu.host.agent);
    alternates_[GANTRY_DEVICE_TO_HOST] = offers_two_engines(gpu.host.agent, gpu.agent);
  }
  if (!alternates_[GANTRY_HOST_TO_DEVICE] && !alternates_[GANTRY_DEVICE_TO_HOST]) {
    log(GANTRY_LOG_WARN,
        "amdgpu: LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES has no effect: this ROCr offers no "
        "choice of engines");
  }
}

Status CopyEngines::start(const Transfer& transfer, std::span<const hsa_signal_t> dependencies,
                          hsa_signal_t completion) {
  const gantry_copy& row = transfer.shape.row;
  const uint32_t count = dependencies.size();
  const hsa_signal_t* list =
      count > 0 ? dependencies.data() : nullptr;  // ROCr refuses an empty list
  if (transfer.shape.rows > 1) {
    return start_rectangle(transfer.shape, agent_, count, list, completion);
  }
  const hsa_agent_t gpu =
      row.direction == GANTRY_DEVICE_TO_HOST ? transfer.from_agent : transfer.to_agent;
  if (alternates_[row.direction] && gpu.handle == agent_.handle) {
    const uint32_t engine = 1 << copies_started_[row.direction]++ % 2;
    return ROCR_CALL(hsa_amd_memory_async_copy_on_engine, row.to, transfer.to_agent, row.from,
                     transfer.from_agent, row.bytes, count, list, completion, engine, false);
  }
  return ROCR_CALL(hsa_amd_memory_async_copy, row.to, transfer.to_agent, row.from,
                   transfer.from_agent, row.bytes, count, list, completion);
}

}  // namespace gantry::amdgpu
