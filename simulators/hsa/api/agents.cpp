// What the runtime says about agents and their ISAs.
#include <unistd.h>

#include "simulators/hsa/api/call.h"

namespace gantry::sim::hsa {
namespace {

// Newer than the headers that we build with.
constexpr int kAgentInfoMemoryAvailable = 0xA015;
constexpr int kAgentInfoTimestampFrequency = 0xA016;
constexpr int kAgentInfoSdmaEngines = 0xA10A;
constexpr int kAgentInfoXgmiEngines = 0xA10B;
constexpr int kAgentInfoNearestCpu = 0xA113;
constexpr int kAgentInfoMemoryProperties = 0xA114;
// Bit 1, not bit 0: hsa_flag_isset64 takes the enumerator, which is 1, as the number of the bit.
constexpr uint64_t kMemoryPropertyIsApu = 1 << 1;

constexpr size_t kNameBytes = 64;
constexpr size_t kUuidBytes = 21;
constexpr std::array<uint16_t, 3> kLargestGroup{kMaxGroupSize, kMaxGroupSize, kMaxGroupSize};
// ROCm 7 lowered these, though a packet still takes what it did.
hsa_dim3_t largest_grid() {
  return kImitatesOldRocr ? hsa_dim3_t{UINT32_MAX, UINT32_MAX, UINT32_MAX}
                          : hsa_dim3_t{INT32_MAX, UINT16_MAX, UINT16_MAX};
}

hsa_status_t describe_standard(const Agent& agent, int attribute, void* value) {
  bool gpu = agent.is_gpu();
  auto gpu_number = [&](uint32_t number) { return answer<uint32_t>(value, gpu ? number : 0); };
  switch (attribute) {
    case HSA_AGENT_INFO_NAME:
      return answer_text(value, kNameBytes, gpu ? agent.chip->name : "CPU");
    case HSA_AGENT_INFO_VENDOR_NAME:
      return answer_text(value, kNameBytes, gpu ? "AMD" : "CPU");
    case HSA_AGENT_INFO_FEATURE:
      return gpu_number(HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_MACHINE_MODEL:
      return answer<hsa_machine_model_t>(value, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_PROFILE:
      return answer<hsa_profile_t>(value, gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
      return answer<uint32_t>(value, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
    case HSA_AGENT_INFO_FAST_F16_OPERATION:
      return answer<bool>(value, gpu);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return gpu_number(gpu ? agent.chip->wave_size : 0);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return answer<std::array<uint16_t, 3>>(value,
                                             gpu ? kLargestGroup : std::array<uint16_t, 3>{});
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
      return gpu_number(kMaxGroupSize);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
      return answer<hsa_dim3_t>(value, gpu ? largest_grid() : hsa_dim3_t{});
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
      return gpu_number(UINT32_MAX);
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
      return gpu_number(32);
    case HSA_AGENT_INFO_QUEUES_MAX:
      return gpu_number(kMostQueues);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
      return gpu_number(kSmallestQueue);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
      return gpu_number(kLargestQueue);
    case HSA_AGENT_INFO_QUEUE_TYPE:
      return answer<uint32_t>(value, HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_NODE:
      return answer<uint32_t>(value, agent.node);
    case HSA_AGENT_INFO_DEVICE:
      return answer<hsa_device_type_t>(value, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_CACHE_SIZE:
      return answer<std::array<uint32_t, 4>>(value, {16 * kKiB, 8 * kMiB, 0, 0});
    case HSA_AGENT_INFO_ISA:
      return answer<hsa_isa_t>(value, {gpu ? as_address(agent.isas.data()) : 0});
    case HSA_AGENT_INFO_EXTENSIONS:
      return answer_text(value, 128, "");
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return answer<uint16_t>(value, 1);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t describe_amd(const Machine& machine, const Agent& agent, int attribute, void* value) {
  const Platform& platform = machine.platform;
  bool gpu = agent.is_gpu();
  auto gpu_number = [&](uint32_t number) { return answer<uint32_t>(value, gpu ? number : 0); };
  switch (attribute) {
    case HSA_AMD_AGENT_INFO_CHIP_ID:
      return gpu ? gpu_number(platform.apu ? agent.chip->apu_pci_id : agent.chip->pci_id)
                 : gpu_number(0);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
      return answer<uint32_t>(value, gpu ? 128 : 64);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
      return answer<uint32_t>(value, gpu ? platform.compute_units : sysconf(_SC_NPROCESSORS_ONLN));
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
      return answer<uint32_t>(value, kSystemTicksPerSecond / 1'000'000);
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
      return answer<uint32_t>(value, agent.node);
    case HSA_AMD_AGENT_INFO_BDFID:
      return gpu_number(agent.node << 8);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
      return gpu_number(4096);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer_text(value, kNameBytes,
                         fmt::format("Simulated {}", gpu ? agent.chip->name : "CPU"));
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
      return gpu_number(kWavesPerComputeUnit);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return gpu_number(gpu ? agent.chip->simds_per_unit : 0);
    case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
      return gpu_number(4);
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    case kAgentInfoXgmiEngines:
      return gpu_number(1);
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
      return gpu_number(0);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
      return answer<bool>(value, false);
    case HSA_AMD_AGENT_INFO_UUID:
      return answer_text(value, kUuidBytes, agent.uuid);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
      return answer<bool>(value, !gpu || platform.apu);
    case kAgentInfoMemoryAvailable:
      return answer<uint64_t>(value, machine.memory.available(agent));
    case kAgentInfoTimestampFrequency:
      return answer<uint64_t>(value, gpu ? agent.chip->realtime_hz : kSystemTicksPerSecond);
    case kAgentInfoSdmaEngines:
      return gpu_number(2);
    case kAgentInfoNearestCpu:
      return answer<hsa_agent_t>(value, gpu ? machine.agents.cpu().handle() : hsa_agent_t{});
    case kAgentInfoMemoryProperties:
      return answer<uint64_t>(value, gpu && platform.apu ? kMemoryPropertyIsApu : 0);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t describe_isa(const std::string& name, hsa_isa_info_t attribute, void* value) {
  switch (attribute) {
    // The header says that the length leaves out the terminator, but ROCr counts and writes it.
    case HSA_ISA_INFO_NAME_LENGTH:
      return answer<uint32_t>(value, name.size() + 1);
    case HSA_ISA_INFO_NAME:
      return answer_text(value, name.size() + 1, name);
    case HSA_ISA_INFO_FAST_F16_OPERATION:
      return answer<bool>(value, true);
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM:
      return answer<std::array<uint16_t, 3>>(value, kLargestGroup);
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE:
      return answer<uint32_t>(value, kMaxGroupSize);
    case HSA_ISA_INFO_GRID_MAX_DIM:
      return answer<hsa_dim3_t>(value, largest_grid());
    case HSA_ISA_INFO_GRID_MAX_SIZE:
      return answer<uint64_t>(value, UINT64_MAX);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent,
                                                                           void* data),
                                                  void* data) {
  return enter(__func__, [&](Call& call) {
    if (callback == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return call.iterate(call->agents.all(),
                        [&](const Agent& agent) { return callback(agent.handle(), data); });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute,
                                                  void* value) {
  return enter(__func__, [&](Call& call) {
    const Agent* found = call->agents.find(agent);
    int number = attribute;
    if (found == nullptr) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    if (value == nullptr || (kImitatesOldRocr && number >= kAgentInfoMemoryAvailable)) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return number < HSA_AMD_AGENT_INFO_CHIP_ID
               ? describe_standard(*found, number, value)
               : describe_amd(call.machine(), *found, number, value);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_agent_iterate_isas(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void* data), void* data) {
  return enter(__func__, [&](Call& call) {
    const Agent* found = call->agents.find(agent);
    if (found == nullptr || callback == nullptr) {
      return found == nullptr ? HSA_STATUS_ERROR_INVALID_AGENT : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return call.iterate(found->isas,
                        [&](const std::string& isa) { return callback({as_address(&isa)}, data); });
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute,
                                                    void* value) {
  return enter(__func__, [&](Call& call) {
    const std::string* name = call->agents.find(isa);
    if (name == nullptr || value == nullptr) {
      return name == nullptr ? HSA_STATUS_ERROR_INVALID_ISA : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    return describe_isa(*name, attribute, value);
  });
}

}  // namespace gantry::sim::hsa
