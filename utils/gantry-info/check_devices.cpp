// Goes from the card up to the plugin, and reports the first step that is missing.
#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "support/settings.h"
#include "support/text.h"
#include "utils/gantry-info/check.h"

namespace gantry {
namespace {

namespace fs = std::filesystem;

struct Vendor {
  const char* plugin;
  const char* maker;
  const char* pci_id;
  std::vector<std::string> drivers;  // the kernel's
  const char* control_node;          // in /dev, beside each card's own
  const char* library;               // how to get it
  const char* mask;                  // the variable that hides cards
};

std::vector<Vendor> vendors() {
  return {
      {"amdgpu",
       "AMD",
       "0x1002",
       {"amdgpu"},
       "kfd",
       "install ROCr (libhsa-runtime64-1, or ROCm), or add its folder to LD_LIBRARY_PATH",
       "ROCR_VISIBLE_DEVICES"},
      {"level_zero",
       "Intel",
       "0x8086",
       {"i915", "xe"},
       nullptr,
       "install the Level Zero loader (libze1) and Intel's compute runtime",
       "ZE_AFFINITY_MASK"},
      {"cuda",
       "NVIDIA",
       "0x10de",
       {"nvidia"},
       "nvidiactl",
       "install the libcuda that matches the kernel's driver; in a container, ask for GPUs",
       "CUDA_VISIBLE_DEVICES"},
  };
}

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

// Displays, and accelerators that have no output.
std::vector<fs::path> cards_of(const Vendor& vendor, const fs::path& root) {
  std::vector<fs::path> cards = entries_of(root / "sys/bus/pci/devices");
  std::erase_if(cards, [&](const fs::path& card) {
    const std::string kind = first_word(card / "class");
    return first_word(card / "vendor") != vendor.pci_id ||
           !(kind.starts_with("0x03") || kind.starts_with("0x12"));
  });
  return cards;
}

// NVIDIA's driver computes through nodes of its own, and not through a render node.
std::vector<fs::path> nodes_of(const Vendor& vendor, const fs::path& card, const fs::path& root) {
  std::vector<fs::path> nodes;
  if (vendor.control_node != nullptr) {
    nodes.push_back(root / "dev" / vendor.control_node);
  }
  if (vendor.drivers.front() == "nvidia") {
    nodes.push_back(root / "dev/nvidia-uvm");
    return nodes;
  }
  for (const fs::path& entry : entries_of(card / "drm")) {
    if (entry.filename().string().starts_with("renderD")) {
      nodes.push_back(root / "dev/dri" / entry.filename());
    }
  }
  return nodes;
}

// Empty if the kernel offers the card to this user.
std::string obstacle_to(const Vendor& vendor, const fs::path& card, const fs::path& root) {
  std::error_code ignored;
  const std::string driver = fs::read_symlink(card / "driver", ignored).filename();
  if (std::ranges::count(vendor.drivers, driver) == 0) {
    return fmt::format("the card at {} has {}; install and load {}", card.filename().string(),
                       driver.empty() ? "no kernel driver" : "the kernel driver " + driver,
                       join(vendor.drivers, " or "));
  }
  for (const fs::path& node : nodes_of(vendor, card, root)) {
    if (!fs::exists(node, ignored)) {
      return fmt::format(
          "{} does not exist; load all of the driver, or pass the device into the "
          "container",
          node.string());
    }
    if (faccessat(AT_FDCWD, node.c_str(), R_OK | W_OK, AT_EACCESS) != 0) {
      return fmt::format(
          "no permission to use {}; join the group that owns it (often render or "
          "video) and log in again, or ask the batch system for a GPU",
          node.string());
    }
  }
  return "";
}

Finding explain_absence(const Vendor& vendor, const Plugin* plugin, const fs::path& root) {
  auto finding = [&](Finding::Verdict verdict, std::string text) {
    return Finding{verdict, vendor.maker, std::move(text)};
  };
  const std::vector<fs::path> cards = cards_of(vendor, root);
  if (cards.empty()) {
    return finding(Finding::kNote, "this machine shows no such card");
  }
  if (plugin == nullptr) {
    return finding(Finding::kNote, fmt::format("GANTRY_PLUGINS leaves out {}", vendor.plugin));
  }
  if (std::string obstacle = obstacle_to(vendor, cards.front(), root); !obstacle.empty()) {
    return finding(Finding::kProblem, obstacle);
  }
  if (!plugin->is_installed()) {
    return finding(Finding::kProblem,
                   fmt::format("this Gantry was built without plugin {}; build it again with the "
                               "vendor's headers installed",
                               vendor.plugin));
  }
  const Status& failure = plugin->failure();
  const char* mask = std::getenv(vendor.mask);
  const std::string hidden =
      mask != nullptr ? fmt::format("{}={} may hide every card; unset it. Otherwise: ", vendor.mask,
                                    in_quotes(mask))
                      : "";
  return finding(
      Finding::kProblem,
      fmt::format("{}{}; {}", hidden,
                  failure.ok()
                      ? "the vendor's library finds no device, and may be too old for the card"
                      : failure.message(),
                  vendor.library));
}

Finding try_device(Device& device) {
  const DeviceHandle& handle = device.handle();
  const Status opened = device.open();
  if (!opened.ok()) {
    return {Finding::kProblem, handle.describe(), std::string(opened.message())};
  }
  return {Finding::kFine, handle.describe(), fmt::format("runs {}", handle.info().architecture)};
}

}  // namespace

Findings check_devices(Platform& platform, const fs::path& root) {
  Findings findings;
  std::map<std::string, const Plugin*> plugins;
  platform.survey([&](const Plugin& plugin) { plugins[plugin.name()] = &plugin; });
  for (const Vendor& vendor : vendors()) {
    const Plugin* plugin = plugins[vendor.plugin];
    plugins.erase(vendor.plugin);
    if (plugin == nullptr || plugin->devices().empty()) {
      findings.push_back(explain_absence(vendor, plugin, root));
    }
  }
  for (const auto& [name, plugin] : plugins) {
    // Most machines have no OpenCL driver that we could use, and need none.
    const Status& failure = plugin->failure();
    const bool is_usual =
        failure.is(GANTRY_ERROR_UNAVAILABLE) && !plugin->is_requested() && plugin->may_have_cards();
    if (!failure.ok()) {
      findings.push_back({is_usual ? Finding::kNote : Finding::kProblem, "plugin " + name,
                          std::string(failure.message())});
    }
    for (const std::string& reason : plugin->left_out()) {
      findings.push_back({Finding::kNote, "plugin " + name, reason});
    }
  }
  for (int number = 0; number < platform.count(); ++number) {
    findings.push_back(try_device(platform.device(number)));
  }
  if (platform.count() == 0) {
    findings.push_back({Finding::kProblem, "devices",
                        "there are none; see GANTRY_PLUGINS and GANTRY_DEVICE_TYPE"});
  }
  if (to_lower(settings().text(Setting::kTargetOffload)) == "disabled") {
    findings.push_back({Finding::kProblem, "OMP_TARGET_OFFLOAD",
                        "it is disabled, which hides every device; unset it"});
  }
  return findings;
}

}  // namespace gantry
