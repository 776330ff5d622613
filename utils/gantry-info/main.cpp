// gantry-info: the devices of this machine, and Gantry's settings.
#include <CLI/CLI.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "plugins-nextgen/common/device_report.h"
#include "plugins-nextgen/common/platform.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

using Json = nlohmann::ordered_json;

// The numbers are those of a program that has an image for every device.
Platform& survey_machine() {
  const std::filesystem::path bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  static auto* const platform = new Platform(bin.parent_path() / "lib" / "gantry");
  platform->add_all_devices();
  return *platform;
}

void print_devices() {
  Platform& platform = survey_machine();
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
        absent += fmt::format("plugin {}: {} devices, used when a program matches no GPU\n",
                              plugin.name(), plugin.devices().size());
      }
    }
  });
  fmt::print("{}", absent);
}

Json device_json(const gantry_device_info& info, const char* plugin, std::optional<int> number) {
  return {
      {"number", number ? Json(*number) : Json()},
      {"plugin", plugin},
      {"type", info.type == GANTRY_DEVICE_GPU ? "gpu" : "cpu"},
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

Json devices_json() {
  Platform& platform = survey_machine();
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

// Empty if the user gave none that is valid.
const std::string& given_value(const SettingDeclaration& declared) {
  return settings().text(static_cast<Setting>(&declared - declared_settings().data()));
}

void print_settings() {
  for (const SettingDeclaration& declared : declared_settings()) {
    const std::string& given = given_value(declared);
    const std::string fallback =
        declared.default_text.empty() ? "unset" : fmt::format("default {}", declared.default_text);
    fmt::print("{}{} ({}; {})\n    {}\n", declared.name,
               given.empty() ? "" : "=" + gantry::quoted(given), declared.type.describe(), fallback,
               declared.meaning);
  }
  for (const IgnoredSetting& ignored : ignored_settings()) {
    fmt::print("{} (ignored)\n    {}\n", ignored.name, ignored.reason);
  }
}

Json settings_json() {
  auto text_or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  Json honoured = Json::array();
  for (const SettingDeclaration& declared : declared_settings()) {
    honoured.push_back({{"name", declared.name},
                        {"value", text_or_null(given_value(declared))},
                        {"default", text_or_null(declared.default_text)},
                        {"takes", declared.type.describe()},
                        {"meaning", declared.meaning}});
  }
  Json ignored = Json::array();
  for (const IgnoredSetting& each : ignored_settings()) {
    ignored.push_back({{"name", each.name}, {"reason", each.reason}});
  }
  return {{"version", GANTRY_VERSION}, {"settings", honoured}, {"ignored", ignored}};
}

}  // namespace
}  // namespace gantry

int main(int argc, char** argv) {
  CLI::App app("Shows the devices that Gantry can use here, or its settings.", "gantry-info");
  bool json = false;
  bool environment = false;
  app.add_flag("--json", json, "Write JSON");
  app.add_flag("--env", environment, "Show the settings, with their values and meanings");
  app.set_version_flag("--version", "gantry-info " GANTRY_VERSION);
  CLI11_PARSE(app, argc, argv);

  if (json) {
    const gantry::Json report = environment ? gantry::settings_json() : gantry::devices_json();
    // A setting or a path need not be UTF-8.
    fmt::print("{}\n", report.dump(2, ' ', false, gantry::Json::error_handler_t::replace));
  } else if (environment) {
    gantry::print_settings();
  } else {
    gantry::print_devices();
  }
}
