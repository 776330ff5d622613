#include "plugins-nextgen/common/devices/device_report.h"
#include "utils/gantry-info/json.h"
#include "utils/gantry-info/show.h"

namespace gantry {
namespace {

// In the order of gantry_device_type.
constexpr const char* kTypeNames[] = {"gpu", "cpu", "fpga", "accel"};

void print_devices(Platform& platform) {
  std::string absent;
  platform.survey([&](const Plugin& plugin) {
    if (plugin.devices().empty()) {
      absent += fmt::format(
          "plugin {}: no devices{}\n", plugin.name(),
          plugin.failure().ok() ? "" : fmt::format(" ({})", plugin.failure().message()));
    }
    for (uint32_t index = 0; index < plugin.devices().size(); ++index) {
      const gantry_device_info& info = plugin.devices()[index];
      if (std::optional<int> number = platform.find_number(plugin, index)) {
        fmt::print("device {}: {}, plugin {}\n{}", *number, info.name, plugin.table().name,
                   format_facts(device_facts(info)));
      } else if (index == 0) {
        absent += fmt::format("plugin {}: {} devices, {}\n", plugin.name(), plugin.devices().size(),
                              is_chosen_type(info.type) ? "used when a program matches no GPU"
                                                        : "which GANTRY_DEVICE_TYPE leaves out");
      }
    }
  });
  fmt::print("{}", absent);
}

Json device_json(const gantry_device_info& info, const char* plugin, std::optional<int> number) {
  return {
      {"number", number ? Json(*number) : Json()},
      {"plugin", plugin},
      {"type", kTypeNames[info.type]},
      {"name", info.name},
      {"architecture", info.architecture},
      {"uid", info.uuid},
      {"memory_bytes", info.memory_bytes},
      {"unified_shared_memory", (info.features & GANTRY_FEATURE_REACHES_HOST_MEMORY) != 0},
      {"max_async_copy_bytes", info.max_async_copy_bytes},
      {"compute_units", info.compute_units},
      {"warp_size", info.warp_size},
      {"max_threads_per_team", info.max_threads_per_block},
      {"shared_memory_bytes", info.max_shared_bytes},
  };
}

Json devices_json(Platform& platform) {
  Json devices = Json::array();
  Json plugins = Json::array();
  platform.survey([&](const Plugin& plugin) {
    plugins.push_back(
        {{"name", plugin.name()},
         {"devices", plugin.devices().size()},
         {"error", plugin.failure().ok() ? Json() : Json(plugin.failure().message())}});
    for (uint32_t index = 0; index < plugin.devices().size(); ++index) {
      devices.push_back(device_json(plugin.devices()[index], plugin.table().name,
                                    platform.find_number(plugin, index)));
    }
  });
  return {{"version", GANTRY_VERSION}, {"devices", devices}, {"plugins", plugins}};
}

}  // namespace

void show_devices(Platform& platform, bool json) {
  if (json) {
    print_json(devices_json(platform));
  } else {
    print_devices(platform);
  }
}

}  // namespace gantry
