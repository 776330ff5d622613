// Copies and fills.
#include <algorithm>
#include <span>

#include "simulators/hsa/api/call.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

// The first three are the SDMA engines, in the order of their bits in an engine mask.
enum Engine : unsigned { kHostToDevice, kDeviceToHost, kBetweenDevices, kCopyKernel, kHostThread };
constexpr uint32_t kPcieEngines = 1 << kHostToDevice | 1 << kDeviceToHost;
constexpr uint32_t kSdmaEngines = kPcieEngines | 1 << kBetweenDevices;

std::array<Counter, 5> copies_by_engine{
    Counter("copy-on-h2d-engine"), Counter("copy-on-d2h-engine"), Counter("copy-on-peer-engine"),
    Counter("copy-by-kernel"), Counter("copy-by-cpu")};

struct Signals {
  uint32_t dependency_count;
  const hsa_signal_t* dependencies;
  hsa_signal_t completion;
};

Engine choose_engine(const Agent& to, const Agent& from, uint64_t size) {
  if (!to.is_gpu()) {
    return from.is_gpu() ? kDeviceToHost : kHostThread;
  }
  if (&to == &from) {
    return size < kMiB ? kDeviceToHost : kCopyKernel;
  }
  return from.is_gpu() ? kBetweenDevices : kHostToDevice;
}

// A gfx90a keeps its first engine for copies from the host.
uint32_t usable_engines(const Agent& from, uint32_t engines) {
  return from.is_gpu() && from.chip->name == "gfx90a" ? engines & ~(1U << kHostToDevice) : engines;
}

// A null handle asks the runtime to find out whose memory it is.
const Agent* find_side(Call& call, hsa_agent_t handle, uint64_t address) {
  if (handle.handle != 0 || kImitatesOldRocr) {
    return call->agents.find(handle);
  }
  AllocationRef allocation = call->memory.find(address);
  return allocation != nullptr ? allocation->pool->owner : &call->agents.cpu();
}

hsa_status_t submit(Call& call, Transfer transfer, hsa_agent_t to_agent, hsa_agent_t from_agent,
                    const Signals& signals, std::optional<Engine> chosen) {
  if (transfer.to.address == 0 || transfer.from.address == 0 || signals.completion.handle == 0 ||
      (signals.dependency_count == 0) != (signals.dependencies == nullptr)) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  const Agent* to = find_side(call, to_agent, transfer.to.address);
  const Agent* from = find_side(call, from_agent, transfer.from.address);
  if (to == nullptr || from == nullptr) {
    return HSA_STATUS_ERROR_INVALID_AGENT;
  }
  SignalRef completion = call->find_signal(signals.completion);
  std::vector<SignalRef> dependencies;
  for (hsa_signal_t handle : std::span(signals.dependencies, signals.dependency_count)) {
    dependencies.push_back(call->find_signal(handle));
  }
  if (completion == nullptr || std::ranges::count(dependencies, nullptr) != 0) {
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  }
  // The signal is never touched, which is a trap for whoever then waits on it.
  if (transfer.width == 0 || transfer.rows == 0 || transfer.slices == 0) {
    return HSA_STATUS_SUCCESS;
  }

  GpuSet gpus = to->as_set() | from->as_set();
  transfer.resolve(call->memory, gpus, call->platform.xnack);
  for (uint64_t address : {transfer.to.address, transfer.from.address}) {
    if (gpus == 0 && DeviceWindow::get().contains(address)) {
      broken(kHostTouchedDeviceMemory, "a copy that names only the CPU touches {:#x}", address);
    }
  }
  if (const Operation* waiting = call->find_copy_waiting_for(*completion)) {
    broken(kFutureDependency, "{} waits for a copy that was submitted after it", waiting->name);
  }
  Engine engine = chosen.value_or(choose_engine(*to, *from, transfer.width));
  copies_by_engine[engine].add();
  call->copy_engine(from->is_gpu() ? *from : *to, engine)
      .submit(transfer, dependencies, completion);
  return HSA_STATUS_SUCCESS;
}

// Empty if the side breaks the engine's demand for dword alignment, or the range does not fit it.
std::optional<Transfer::Side> pitched_side(const hsa_pitched_ptr_t& side, const hsa_dim3_t& offset,
                                           const hsa_dim3_t& range) {
  uint64_t base = as_address(side.base);
  bool fits =
      uint64_t{offset.x} + range.x <= side.pitch &&
      (side.slice == 0 ? range.z <= 1 : (uint64_t{offset.y} + range.y) * side.pitch <= side.slice);
  if (base == 0 || (base | side.pitch | side.slice) % 4 != 0 || !fits) {
    return std::nullopt;
  }
  return Transfer::Side{base + offset.x + offset.y * side.pitch + offset.z * side.slice, side.pitch,
                        side.slice};
}

// Runs `work(accessor)` as something that the host does, and has finished on return.
template <class Work>
void run_on_host(Call& call, Work work) {
  Accessor accessor{call->order.begin(nullptr, call.name()), call->order.host()};
  work(accessor);
  call->order.host().complete(*accessor.operation);
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent,
                                                         const void* src, hsa_agent_t src_agent,
                                                         size_t size, uint32_t num_dep_signals,
                                                         const hsa_signal_t* dep_signals,
                                                         hsa_signal_t completion_signal) {
  return enter(__func__, [&](Call& call) {
    return submit(call, {{as_address(dst)}, {as_address(src)}, size}, dst_agent, src_agent,
                  {num_dep_signals, dep_signals, completion_signal}, std::nullopt);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_async_copy_on_engine(
    void* dst, hsa_agent_t dst_agent, const void* src, hsa_agent_t src_agent, size_t size,
    uint32_t num_dep_signals, const hsa_signal_t* dep_signals, hsa_signal_t completion_signal,
    uint32_t engine_id, bool force_copy_on_sdma) {
  return enter(__func__, [&](Call& call) {
    if (!std::has_single_bit(engine_id) || (engine_id & kSdmaEngines) == 0) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    auto engine = static_cast<Engine>(std::countr_zero(engine_id));
    if (dst_agent.handle == src_agent.handle) {
      engine = force_copy_on_sdma ? kDeviceToHost : kCopyKernel;
    }
    const Agent* from = find_side(call, src_agent, as_address(src));
    if (from != nullptr && (usable_engines(*from, kSdmaEngines) >> engine & 1) == 0 &&
        engine != kCopyKernel) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return submit(call, {{as_address(dst)}, {as_address(src)}, size}, dst_agent, src_agent,
                  {num_dep_signals, dep_signals, completion_signal}, engine);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent,
                                                                 hsa_agent_t src_agent,
                                                                 uint32_t* engine_ids_mask) {
  return enter(__func__, [&](Call& call) {
    const Agent* to = call->agents.find(dst_agent);
    const Agent* from = call->agents.find(src_agent);
    if (to == nullptr || from == nullptr || to == from) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    if (engine_ids_mask == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    *engine_ids_mask =
        to->is_gpu() && from->is_gpu() ? 1 << kBetweenDevices : usable_engines(*from, kPcieEngines);
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_async_copy_rect(
    const hsa_pitched_ptr_t* dst, const hsa_dim3_t* dst_offset, const hsa_pitched_ptr_t* src,
    const hsa_dim3_t* src_offset, const hsa_dim3_t* range, hsa_agent_t copy_agent,
    hsa_amd_copy_direction_t dir, uint32_t num_dep_signals, const hsa_signal_t* dep_signals,
    hsa_signal_t completion_signal) {
  return enter(__func__, [&](Call& call) {
    const Agent* gpu = call->agents.find(copy_agent);
    if (gpu == nullptr || !gpu->is_gpu()) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    if (dst == nullptr || dst_offset == nullptr || src == nullptr || src_offset == nullptr ||
        range == nullptr || dir == hsaHostToHost) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    std::optional<Transfer::Side> to = pitched_side(*dst, *dst_offset, *range);
    std::optional<Transfer::Side> from = pitched_side(*src, *src_offset, *range);
    if (!to || !from) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return submit(call, {*to, *from, range->x, range->y, range->z}, copy_agent, copy_agent,
                  {num_dep_signals, dep_signals, completion_signal},
                  dir == hsaHostToDevice ? kHostToDevice : kDeviceToHost);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
  return enter(__func__, [&](Call& call) {
    if (dst == nullptr || src == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (size != 0) {
      Transfer transfer{{as_address(dst)}, {as_address(src)}, size};
      transfer.resolve(call->memory, 0, call->platform.xnack);
      run_on_host(call, [&](const Accessor& accessor) {
        transfer.record(accessor);
        transfer.move_bytes();
      });
    }
    return HSA_STATUS_SUCCESS;
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_memory_fill(void* ptr, uint32_t value, size_t count) {
  return enter(__func__, [&](Call& call) {
    uint64_t address = as_address(ptr);
    if (address == 0 || address % sizeof(value) != 0) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    if (count == 0) {
      return HSA_STATUS_SUCCESS;
    }
    AllocationRef allocation = call->memory.find(address);
    if (allocation == nullptr || count > (allocation->end() - address) / sizeof(value)) {
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    }
    run_on_host(call, [&](const Accessor& accessor) {
      allocation->history.record(accessor, Access::kWrite, address,
                                 address + count * sizeof(value));
      std::fill_n(reinterpret_cast<uint32_t*>(allocation->locate(address)), count, value);
    });
    return HSA_STATUS_SUCCESS;
  });
}

}  // namespace gantry::sim::hsa
