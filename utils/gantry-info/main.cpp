// gantry-info: its command line, and the text and JSON of each report.
#include <CLI/CLI.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "plugins-nextgen/common/device_report.h"
#include "plugins-nextgen/common/platform.h"
#include "support/names.h"
#include "support/settings.h"
#include "support/text.h"
#include "utils/common/process.h"
#include "utils/gantry-info/check.h"
#include "utils/gantry-info/program_report.h"

namespace gantry {
namespace {

using Json = nlohmann::ordered_json;

// In the order of gantry_device_type.
constexpr const char* kTypeNames[] = {"gpu", "cpu", "fpga"};

Platform& the_platform() {
  static auto* const platform = new Platform(own_library_dir() / "gantry");
  return *platform;
}

// The numbers are those of a program that has an image for every device.
Platform& survey_machine() {
  the_platform().add_all_devices();
  return the_platform();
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

struct Figure {
  const char* key;
  const char* label;
  uint32_t KernelFigures::* member;
};

constexpr Figure kFigures[] = {
    {"registers", "registers", &KernelFigures::registers},
    {"private_bytes", "private bytes", &KernelFigures::private_bytes},
    {"static_shared_bytes", "static shared bytes", &KernelFigures::static_shared_bytes},
    {"max_dynamic_shared_bytes", "most dynamic shared", &KernelFigures::max_dynamic_shared_bytes},
    {"max_threads_per_team", "most threads a team", &KernelFigures::max_threads},
    {"default_threads_per_team", "threads by default", &KernelFigures::usual_threads},
    {"occupancy", "occupancy, in teams", &KernelFigures::blocks_per_unit},
};

void print_image(const ImageReport& image) {
  const std::string runs =
      image.device ? fmt::format("runs on device {}", *image.device) : "no device here can run it";
  fmt::print("image for {}: {}, {}\n", image.architecture, format_size(image.bytes), runs);
  for (const auto& [name, figures] : image.kernels) {
    std::vector<DeviceFact> facts = {{"symbol", gantry::quoted(name)}};
    for (const Figure& figure : kFigures) {
      const uint32_t value = figures.*figure.member;
      facts.push_back({figure.label, value == GANTRY_UNKNOWN ? "unknown" : std::to_string(value)});
    }
    fmt::print("{}\n{}", describe_kernel(name), format_facts(facts));
  }
  for (const std::string& name : image.variables) {
    fmt::print("variable {}\n", gantry::quoted(demangle(name)));
  }
}

Json image_json(const ImageReport& image) {
  Json kernels = Json::array();
  for (const auto& [name, figures] : image.kernels) {
    Json kernel = {{"name", name}, {"description", describe_kernel(name)}};
    for (const Figure& figure : kFigures) {
      const uint32_t value = figures.*figure.member;
      kernel[figure.key] = value == GANTRY_UNKNOWN ? Json() : Json(value);
    }
    kernels.push_back(kernel);
  }
  return {{"architecture", image.architecture},
          {"bytes", image.bytes},
          {"device", image.device ? Json(*image.device) : Json()},
          {"kernels", kernels},
          {"variables", image.variables}};
}

void print_json(const Json& report) {
  // A setting, a path or a symbol need not be UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

int show_program(const std::string& path, bool json) {
  const Result<std::vector<ImageReport>> images = examine_program(path, the_platform());
  if (!images.ok()) {
    fmt::print(stderr, "gantry-info: {}\n", images.status().message());
    return 1;
  }
  if (!json) {
    std::ranges::for_each(*images, print_image);
    return 0;
  }
  Json listed = Json::array();
  std::ranges::transform(*images, std::back_inserter(listed), image_json);
  print_json({{"version", GANTRY_VERSION}, {"program", path}, {"images", listed}});
  return 0;
}

int show_check(const std::optional<std::string>& program, const std::string& root, bool json) {
  Platform& platform = survey_machine();
  Findings findings = check_devices(platform, root);
  std::ranges::copy(program ? check_program(*program, platform) : check_compilers(platform),
                    std::back_inserter(findings));

  constexpr const char* kVerdicts[] = {"ok", "note", "problem"};
  Json listed = Json::array();
  for (const auto& [verdict, subject, text] : findings) {
    listed.push_back({{"verdict", kVerdicts[verdict]}, {"subject", subject}, {"text", text}});
    if (!json) {
      fmt::print("{:<8} {}: {}\n", kVerdicts[verdict], subject, text);
    }
  }
  if (json) {
    print_json({{"version", GANTRY_VERSION}, {"findings", listed}});
  }
  return std::ranges::count(findings, Finding::kProblem, &Finding::verdict) > 0 ? 1 : 0;
}

}  // namespace
}  // namespace gantry

int main(int argc, char** argv) {
  CLI::App app("Shows the devices that Gantry can use here, its settings, or a program's kernels.",
               "gantry-info");
  bool json = false;
  bool environment = false;
  app.add_flag("--json", json, "Write JSON");
  std::optional<std::string> program;
  CLI::Option* env =
      app.add_flag("--env", environment, "Show the settings, with their values and meanings");
  app.add_option("PROGRAM", program, "A program, a shared library or a GPU's image")->excludes(env);
  bool check = false;
  std::string root = "/";
  CLI::Option* checking =
      app.add_flag("--check", check,
                   "Say why a device is not there, what the compilers lack, or why PROGRAM will "
                   "not run; the status is 1 if there is a problem")
          ->excludes(env);
  app.add_option("--root", root, "For --check: the folder that holds sys and dev")->needs(checking);
  app.set_version_flag("--version", "gantry-info " GANTRY_VERSION);
  CLI11_PARSE(app, argc, argv);

  if (check) {
    return gantry::show_check(program, root, json);
  }
  if (program) {
    return gantry::show_program(*program, json);
  }
  if (json) {
    gantry::print_json(environment ? gantry::settings_json() : gantry::devices_json());
  } else if (environment) {
    gantry::print_settings();
  } else {
    gantry::print_devices();
  }
}
