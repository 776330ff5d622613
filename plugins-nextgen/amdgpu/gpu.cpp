#include "plugins-nextgen/amdgpu/gpu.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "support/bytes.h"
#include "support/device_ids.h"
#include "support/log.h"

namespace gantry::amdgpu {
namespace {

// From OpenMP's "Additional Definitions".
constexpr int32_t kForeignRuntimeHsa = 7;

struct Pool {
  hsa_amd_memory_pool_t handle;
  hsa_amd_segment_t segment;
  uint32_t flags = 0;  // zero unless it is global memory that can be allocated
  size_t bytes = 0;
};

Result<Pool> read_pool(hsa_amd_memory_pool_t handle) {
  auto ask = [handle](hsa_amd_memory_pool_info_t attribute, void* value) {
    return ROCR_CALL(hsa_amd_memory_pool_get_info, handle, attribute, value);
  };
  Pool pool{handle};
  bool allocates = false;
  GANTRY_TRY(ask(HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &pool.segment));
  GANTRY_TRY(ask(HSA_AMD_MEMORY_POOL_INFO_SIZE, &pool.bytes));
  GANTRY_TRY(ask(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allocates));
  if (pool.segment == HSA_AMD_SEGMENT_GLOBAL && allocates) {
    GANTRY_TRY(ask(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &pool.flags));
  }
  return pool;
}

Result<std::vector<Pool>> read_pools(hsa_agent_t agent) {
  std::vector<hsa_amd_memory_pool_t> handles;
  GANTRY_TRY(ROCR_CALL(hsa_amd_agent_iterate_memory_pools, agent, collect<hsa_amd_memory_pool_t>,
                       &handles));
  std::vector<Pool> pools;
  for (hsa_amd_memory_pool_t handle : handles) {
    GANTRY_ASSIGN(Pool pool, read_pool(handle));
    pools.push_back(pool);
  }
  return pools;
}

const Pool* find_pool(const std::vector<Pool>& pools, uint32_t with, uint32_t without = 0) {
  auto found = std::ranges::find_if(
      pools, [=](const Pool& pool) { return (pool.flags & (with | without)) == with; });
  return found != pools.end() ? &*found : nullptr;
}

// A NUMA node may have no memory, and then adds nothing.
Status add_host_node(hsa_agent_t agent, std::vector<HostNode>& nodes) {
  GANTRY_ASSIGN(std::vector<Pool> pools, read_pools(agent));
  const Pool* arguments = find_pool(pools, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
  const Pool* general = find_pool(pools, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                                  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
  if (arguments != nullptr) {
    nodes.push_back({agent, (general != nullptr ? general : arguments)->handle, arguments->handle});
  }
  return {};
}

const HostNode& nearest_node(hsa_agent_t gpu, const std::vector<HostNode>& nodes) {
  hsa_agent_t nearest{};
  if (agent_info(gpu, kAgentInfoNearestCpu, &nearest).ok()) {
    for (const HostNode& node : nodes) {
      if (node.agent.handle == nearest.handle) {
        return node;
      }
    }
  }
  return nodes.front();
}

// The chip's own comes first.
Result<std::vector<TargetId>> read_isas(hsa_agent_t agent) {
  std::vector<hsa_isa_t> handles;
  GANTRY_TRY(ROCR_CALL(hsa_agent_iterate_isas, agent, collect<hsa_isa_t>, &handles));
  std::vector<TargetId> isas;
  for (hsa_isa_t handle : handles) {
    uint32_t length = 0;
    GANTRY_TRY(ROCR_CALL(hsa_isa_get_info_alt, handle, HSA_ISA_INFO_NAME_LENGTH, &length));
    std::vector<char> name(length + 1);  // releases differ on whether the length counts a NUL
    GANTRY_TRY(ROCR_CALL(hsa_isa_get_info_alt, handle, HSA_ISA_INFO_NAME, name.data()));
    if (std::optional<TargetId> isa = TargetId::parse(name.data())) {
      isas.push_back(std::move(*isa));
    }
  }
  if (isas.empty()) {
    return error(GANTRY_ERROR_UNSUPPORTED, "it has no instruction set that is known here");
  }
  std::ranges::sort(isas, {}, &TargetId::is_generic);
  return isas;
}

std::string pci_address_of(const Gpu& gpu) {
  uint32_t domain = 0;
  uint32_t place = 0;
  if (!agent_info(gpu.agent, HSA_AMD_AGENT_INFO_DOMAIN, &domain).ok() ||
      !agent_info(gpu.agent, HSA_AMD_AGENT_INFO_BDFID, &place).ok()) {
    return {};
  }
  // A GPU is function 0. One that is partitioned gives each part's number in those bits.
  return spell_pci_address(domain, place >> 8 & 0xff, place >> 3 & 0x1f, 0);
}

Status read_identity(Gpu& gpu) {
  gantry_device_info& info = gpu.info;
  info.type = GANTRY_DEVICE_GPU;
  set_text(info.architecture, gpu.isas[0].spelling());
  GANTRY_TRY(agent_info(gpu.agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME, info.name));
  if (info.name[0] == '\0') {
    set_text(info.name, "AMD " + gpu.isas[0].processor);
  }
  set_text(info.pci_address, pci_address_of(gpu));
  set_text(info.vendor, "amd");
  info.vendor_id = kVendorAmd;
  set_text(info.foreign_runtime, "hsa");
  info.foreign_runtime_id = kForeignRuntimeHsa;
  return agent_info(gpu.agent, HSA_AMD_AGENT_INFO_UUID, info.uuid);
}

Status read_limits(Gpu& gpu) {
  gantry_device_info& info = gpu.info;
  uint32_t waves_per_unit = 0;
  hsa_dim3_t grid{};
  const std::pair<int, void*> questions[] = {
      {HSA_AGENT_INFO_GRID_MAX_DIM, &grid},
      {HSA_AGENT_INFO_QUEUES_MAX, &gpu.max_queues},
      {HSA_AGENT_INFO_QUEUE_MAX_SIZE, &gpu.max_queue_packets},
      {HSA_AGENT_INFO_QUEUE_MIN_SIZE, &gpu.min_queue_packets},
      {HSA_AGENT_INFO_WAVEFRONT_SIZE, &info.warp_size},
      {HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &info.max_threads_per_block},
      {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &info.compute_units},
      {HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, &waves_per_unit},
  };
  for (auto [attribute, value] : questions) {
    GANTRY_TRY(agent_info(gpu.agent, attribute, value));
  }
  info.max_threads_per_unit = waves_per_unit * info.warp_size;
  info.max_blocks[0] = grid.x;
  info.max_blocks[1] = grid.y;
  info.max_blocks[2] = grid.z;
  // ROCm 7 reports CUDA's limits on blocks, but a packet counts threads, in 32 bits on each axis.
  info.max_grid_threads = UINT32_MAX;
  if (!agent_info(gpu.agent, kAgentInfoTimestampFrequency, &info.clock_hz).ok() ||
      info.clock_hz == 0) {
    // ROCr is too old to say. Chips before the MI300 and RDNA have the slower clock.
    info.clock_hz = gpu.isas[0].processor.starts_with("gfx90") ? 25'000'000 : 100'000'000;
  }
  return {};
}

Status read_memory(Gpu& gpu) {
  GANTRY_ASSIGN(std::vector<Pool> pools, read_pools(gpu.agent));
  const Pool* global = find_pool(pools, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  auto shared = std::ranges::find(pools, HSA_AMD_SEGMENT_GROUP, &Pool::segment);
  if (global == nullptr || shared == pools.end()) {
    return error(GANTRY_ERROR_UNSUPPORTED, "it lacks a coarse-grained or a group memory pool");
  }
  gpu.pool = global->handle;
  gpu.info.memory_bytes = global->bytes;
  gpu.info.max_shared_bytes = shared->bytes;
  return {};
}

// A figure that ROCr does not give stays zero.
void read_speeds(Gpu& gpu) {
  gantry_device_info& info = gpu.info;
  std::array<uint32_t, 4> caches{};
  std::ignore = agent_info(gpu.agent, HSA_AGENT_INFO_CACHE_SIZE, caches.data());
  std::ignore = agent_info(gpu.agent, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, &info.core_clock_khz);
  std::ignore =
      agent_info(gpu.agent, HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, &info.memory_clock_khz);
  std::ignore = agent_info(gpu.agent, HSA_AMD_AGENT_INFO_MEMORY_WIDTH, &info.memory_bus_bits);
  info.cache_bytes = caches[1];
  // ROCr counts in MHz.
  info.core_clock_khz *= 1000;
  info.memory_clock_khz *= 1000;
}

Result<Gpu> read_gpu(hsa_agent_t agent, const std::vector<HostNode>& nodes) {
  if (nodes.empty()) {
    return error(GANTRY_ERROR_UNSUPPORTED, "no CPU has a memory pool for kernel arguments");
  }
  Gpu gpu{.agent = agent, .host = nearest_node(agent, nodes)};
  GANTRY_ASSIGN(gpu.isas, read_isas(agent));
  GANTRY_TRY(read_identity(gpu));
  GANTRY_TRY(read_limits(gpu));
  GANTRY_TRY(read_memory(gpu));
  read_speeds(gpu);
  return gpu;
}

}  // namespace

uint32_t Gpu::match(const TargetId& code) const {
  uint32_t best = 0;
  for (const TargetId& isa : isas) {
    best = std::max(best, match_score(code, isa));
  }
  return best;
}

bool Gpu::can_reach(hsa_amd_memory_pool_t other_pool) const {
  hsa_amd_memory_pool_access_t access{};
  const Status asked = ROCR_CALL(hsa_amd_agent_memory_pool_get_info, agent, other_pool,
                                 HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
  warn_if_failed(asked);
  return asked.ok() && access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

bool Gpu::is_apu() const {
  uint8_t properties[8] = {};
  if (agent_info(agent, kAgentInfoMemoryProperties, properties).ok()) {
    return (properties[0] >> kMemoryPropertyApuBit & 1) != 0;
  }
  // The MI300A and the MI300X are both gfx942, and the first has an even chip id.
  uint32_t chip = 0;
  return isas[0].processor == "gfx942" &&
         agent_info(agent, HSA_AMD_AGENT_INFO_CHIP_ID, &chip).ok() && chip % 2 == 0;
}

Result<std::vector<Gpu>> find_gpus() {
  std::vector<hsa_agent_t> agents;
  GANTRY_TRY(ROCR_CALL(hsa_iterate_agents, collect<hsa_agent_t>, &agents));
  std::vector<HostNode> nodes;
  std::vector<hsa_agent_t> gpu_agents;
  for (hsa_agent_t agent : agents) {
    uint32_t type = 0;  // later releases have more types than hsa_device_type_t does here
    GANTRY_TRY(agent_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_CPU) {
      GANTRY_TRY(add_host_node(agent, nodes));
    } else if (type == HSA_DEVICE_TYPE_GPU) {
      gpu_agents.push_back(agent);
    }
  }

  std::vector<Gpu> gpus;
  for (size_t index = 0; index < gpu_agents.size(); ++index) {
    if (Result<Gpu> gpu = read_gpu(gpu_agents[index], nodes); gpu.ok()) {
      gpus.push_back(std::move(*gpu));
    } else {
      log(GANTRY_LOG_WARN, "amdgpu: GPU {} is left out: {}", index, gpu.status().message());
    }
  }
  for (Gpu& gpu : gpus) {
    for (const Gpu& other : gpus) {
      if (other.can_reach(gpu.host.pool)) {
        gpu.host_sharers.push_back(other.agent);
      }
    }
  }
  return gpus;
}

}  // namespace gantry::amdgpu
