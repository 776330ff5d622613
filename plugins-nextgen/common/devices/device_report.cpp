#include "plugins-nextgen/common/devices/device_report.h"

#include <fmt/core.h>

#include "support/text.h"

namespace gantry {

std::vector<DeviceFact> device_facts(const gantry_device_info& info) {
  const bool reaches_host = (info.features & GANTRY_FEATURE_REACHES_HOST_MEMORY) != 0;
  std::vector<DeviceFact> facts = {
      {"architecture", info.architecture},
      {"uid", info.uuid},
      {"memory", format_size(info.memory_bytes)},
      {"unified shared memory", reaches_host ? "yes" : "no"},
      {"copies wait from", format_size(info.max_async_copy_bytes)},
      {"compute units", std::to_string(info.compute_units)},
  };
  if ((info.features & GANTRY_FEATURE_RUNS_GRIDS) != 0) {
    facts.push_back({"warp size", std::to_string(info.warp_size)});
    facts.push_back({"threads in a team", std::to_string(info.max_threads_per_block)});
    facts.push_back({"shared memory", format_size(info.max_shared_bytes)});
  }
  return facts;
}

std::string format_facts(const std::vector<DeviceFact>& facts) {
  std::string text;
  for (const DeviceFact& fact : facts) {
    text += fmt::format("  {:<23}{}\n", fact.label, fact.value);
  }
  return text;
}

}  // namespace gantry
