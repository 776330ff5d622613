#include "simulators/hsa/kfd/topology.h"

#include <unistd.h>

#include "simulators/hsa/kfd/interface.h"
#include "support/bytes.h"

namespace gantry::sim::hsa::kfd {
namespace {

using Files = std::map<std::string, std::string, std::less<>>;
using Properties = std::initializer_list<std::pair<std::string_view, uint64_t>>;

enum Heap : uint8_t { kHostHeap, kHeapThatTheHostReaches, kPrivateHeap };
enum LinkType : uint8_t { kPcie = 2, kXgmi = 11 };

struct Link {
  LinkType type;
  unsigned to;
};

constexpr uint64_t kAqlDoorbells = 2 << 12;
constexpr uint64_t kSramEcc = 1 << 26;
constexpr uint64_t kSvmInterface = 1 << 27;
constexpr uint64_t kReportsExceptions = 1 << 29;

constexpr uint64_t kFirstSimd = 0x8000'1000;
constexpr uint64_t kDataCacheOfComputeUnits = 9;

std::string text_of(Properties properties) {
  std::string text;
  for (const auto& [name, value] : properties) {
    text += fmt::format("{} {}\n", name, value);
  }
  return text;
}

// 90010 for gfx90a: the last two digits of a name are hexadecimal.
uint64_t target_version(const Chip& chip) {
  const uint64_t digits = parse_number(chip.name.substr(3), 16).value_or(0);
  const uint64_t major = (digits >> 12) * 10 + (digits >> 8 & 15);
  return major * 10000 + (digits >> 4 & 15) * 100 + (digits & 15);
}

// An Instinct shows the host all of its memory, and HIP counts on that for memory that it did not
// allocate. A Radeon often does not.
bool has_large_bar(const Chip& chip) {
  return chip.generation == Generation::kGfx9;
}

// A link from the CPU says that it reaches the GPU's memory.
std::vector<Link> links_from(unsigned node, const Platform& platform) {
  std::vector<Link> links;
  const LinkType to_host = platform.apu ? kXgmi : kPcie;
  if (node != 0) {
    links.push_back({to_host, 0});
  }
  for (unsigned other = 1; other <= platform.gpus.size(); ++other) {
    if (node == 0 && has_large_bar(*platform.gpus[other - 1])) {
      links.push_back({to_host, other});
    } else if (node != 0 && other != node && !platform.no_peer_access) {
      links.push_back({kXgmi, other});
    }
  }
  return links;
}

// Writes what every node has, and gives its properties for the caller to add to.
std::string& add_node(Files& files, unsigned node, const Platform& platform, Heap heap,
                      uint64_t bytes) {
  const std::string folder = fmt::format("nodes/{}/", node);
  files[folder + "gpu_id"] = fmt::format("{}\n", node == 0 ? 0 : kFirstGpuId + node - 1);
  files[folder + "mem_banks/0/properties"] = text_of(
      {{"heap_type", heap}, {"size_in_bytes", bytes}, {"width", 4096}, {"mem_clk_max", 1600}});
  const std::vector<Link> links = links_from(node, platform);
  for (size_t index = 0; index < links.size(); ++index) {
    files[fmt::format("{}io_links/{}/properties", folder, index)] =
        text_of({{"type", links[index].type},
                 {"node_from", node},
                 {"node_to", links[index].to},
                 {"weight", links[index].type == kXgmi ? 15 : 20},
                 {"flags", 1}});
  }
  return files[folder + "properties"] = text_of(
             {{"mem_banks_count", 1}, {"io_links_count", links.size()}, {"p2p_links_count", 0}});
}

void add_gpu(Files& files, unsigned index, const Platform& platform) {
  const Chip& chip = *platform.gpus[index];
  const unsigned node = index + 1;
  const bool is_in_hive = platform.gpus.size() > 1 && !platform.no_peer_access;
  add_node(files, node, platform, has_large_bar(chip) ? kHeapThatTheHostReaches : kPrivateHeap,
           platform.memory_mib * kMiB) +=
      text_of({{"gfx_target_version", target_version(chip)},
               {"vendor_id", 0x1002},
               {"device_id", platform.apu ? chip.apu_pci_id : chip.pci_id},
               {"location_id", node << 8},
               {"unique_id", uint64_t{index} << 60 | 0xa17c0de5eed0000 | node},
               {"hive_id", is_in_hive ? 1 : 0},
               {"drm_render_minor", kFirstRenderMinor + index},
               {"capability", kAqlDoorbells | kSvmInterface | kReportsExceptions |
                                  (chip.has_sram_ecc ? kSramEcc : 0)},
               {"max_engine_clk_fcompute", 1700},
               {"simd_id_base", kFirstSimd},
               {"simd_count", platform.compute_units * chip.simds_per_unit},
               {"simd_per_cu", chip.simds_per_unit},
               {"cu_per_simd_array", platform.compute_units},
               {"array_count", 1},
               {"simd_arrays_per_engine", 1},
               {"num_xcc", 1},
               {"wave_front_size", chip.wave_size},
               {"max_waves_per_simd", kWavesPerComputeUnit / chip.simds_per_unit},
               {"max_slots_scratch_cu", kWavesPerComputeUnit},
               {"lds_size_in_kb", kMaxLdsBytes / kKiB},
               {"num_cp_queues", 24},
               {"num_sdma_engines", 2},
               {"num_sdma_xgmi_engines", is_in_hive ? 3 : 0},
               {"num_sdma_queues_per_engine", 8},
               {"caches_count", 2}});
  for (unsigned level : {1, 2}) {
    files[fmt::format("nodes/{}/caches/{}/properties", node, level - 1)] =
        text_of({{"processor_id_low", kFirstSimd},
                 {"level", level},
                 {"size", level == 1 ? 16 : 8192},
                 {"cache_line_size", 128},
                 {"type", kDataCacheOfComputeUnits}});
  }
}

}  // namespace

Files describe_topology(const Platform& platform) {
  Files files{{"generation_id", "1\n"}, {"system_properties", text_of({{"platform_rev", 1}})}};
  add_node(files, 0, platform, kHostHeap, host_memory_bytes()) +=
      text_of({{"cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN)}});
  for (unsigned index = 0; index < platform.gpus.size(); ++index) {
    add_gpu(files, index, platform);
  }
  return files;
}

uint64_t host_memory_bytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
}

}  // namespace gantry::sim::hsa::kfd
