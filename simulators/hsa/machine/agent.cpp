#include "simulators/hsa/machine/agent.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint64_t kHostMemoryBytes = 64 * kGiB;
constexpr uint32_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;

std::string uuid_of(unsigned physical_index) {
  return fmt::format("GPU-{:x}a17c0de5eed{:04x}", physical_index, physical_index + 1);
}

// An index, or the beginning of exactly one UUID.
std::optional<unsigned> find_gpu(std::string entry, unsigned count) {
  std::erase(entry, ' ');
  std::vector<unsigned> matches;
  for (unsigned index = 0; index < count; ++index) {
    if (parse_number(entry) == index || (entry.size() > 4 && uuid_of(index).starts_with(entry))) {
      matches.push_back(index);
    }
  }
  return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

std::vector<unsigned> visible_gpus(unsigned count) {
  std::vector<unsigned> visible;
  const char* list = std::getenv("ROCR_VISIBLE_DEVICES");
  if (list == nullptr) {
    visible.resize(count);
    std::iota(visible.begin(), visible.end(), 0);
    return visible;
  }
  for (const std::string& entry : split_list(list)) {
    std::optional<unsigned> index = find_gpu(entry, count);
    if (!index || std::ranges::count(visible, *index) != 0) {
      break;
    }
    visible.push_back(*index);
  }
  return visible;
}

// The member of some agent's `list` whose address is `handle`.
template <class T>
const T* find_member(const std::deque<Agent>& agents, std::vector<T> Agent::* list,
                     uint64_t handle) {
  for (const Agent& agent : agents) {
    for (const T& member : agent.*list) {
      if (as_address(&member) == handle) {
        return &member;
      }
    }
  }
  return nullptr;
}

}  // namespace

Agents::Agents(const Platform& platform) : platform_(platform) {
  Agent& cpu = agents_.emplace_back(Agent{.uuid = "CPU-XX"});
  for (uint32_t flags : {kFine, kFine | kKernarg, kCoarse}) {
    cpu.pools.push_back({&cpu, HSA_AMD_SEGMENT_GLOBAL, flags, kHostMemoryBytes});
  }
  for (unsigned index : visible_gpus(platform.gpus.size())) {
    add_gpu(index);
  }
}

void Agents::add_gpu(unsigned physical_index) {
  const Chip* chip = platform_.gpus[physical_index];
  unsigned gpu_index = agents_.size() - 1;
  Agent& gpu =
      agents_.emplace_back(Agent{chip, gpu_index, physical_index + 1, uuid_of(physical_index)});
  auto add_isa = [&](std::string_view name) {
    const char* xnack = platform_.xnack ? ":xnack+" : ":xnack-";
    gpu.isas.push_back(fmt::format("amdgcn-amd-amdhsa--{}{}{}", name,
                                   chip->has_sram_ecc ? ":sramecc+" : "",
                                   chip->has_xnack ? xnack : ""));
  };
  add_isa(chip->name);
  if (platform_.lists_generic_isa && !chip->generic_name.empty()) {
    add_isa(chip->generic_name);
  }
  for (uint32_t flags : {kCoarse, kFine}) {
    gpu.pools.push_back({&gpu, HSA_AMD_SEGMENT_GLOBAL, flags, platform_.memory_mib * kMiB});
  }
  gpu.pools.push_back({&gpu, HSA_AMD_SEGMENT_GROUP, 0, kMaxLdsBytes});
}

const Agent* Agents::find(hsa_agent_t handle) const {
  auto found = std::ranges::find(agents_, handle.handle,
                                 [](const Agent& agent) { return as_address(&agent); });
  return found != agents_.end() ? &*found : nullptr;
}

const Pool* Agents::find(hsa_amd_memory_pool_t handle) const {
  return find_member(agents_, &Agent::pools, handle.handle);
}

const std::string* Agents::find(hsa_isa_t handle) const {
  return find_member(agents_, &Agent::isas, handle.handle);
}

hsa_amd_memory_pool_access_t Agents::access(const Agent& agent, const Pool& pool) const {
  if (&agent == pool.owner) {
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  }
  bool reachable = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
  if (pool.owner->is_gpu()) {
    // A discrete GPU here has no large BAR.
    reachable &= agent.is_gpu() ? !platform_.no_peer_access : platform_.apu;
  }
  return reachable ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                   : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

}  // namespace gantry::sim::hsa
