// The files under /sys in which the driver describes the machine. Any thread may call these.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "simulators/hsa/platform.h"

namespace gantry::sim::hsa::kfd {

constexpr std::string_view kTopologyFolder = "/sys/devices/virtual/kfd/kfd/topology/";

// The text of each file, by its path from that folder. Node 0 is the CPU, and the GPUs follow.
std::map<std::string, std::string, std::less<>> describe_topology(const Platform& platform);

uint64_t host_memory_bytes();

}  // namespace gantry::sim::hsa::kfd
