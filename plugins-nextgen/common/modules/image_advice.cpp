#include "plugins-nextgen/common/modules/image_advice.h"

#include <algorithm>
#include <functional>

#include "plugins-nextgen/common/devices/gpu_presence.h"
#include "support/settings.h"
#include "support/text.h"

namespace gantry {
namespace {

using Texts = std::vector<std::string>;

void add_once(Texts& texts, std::string text) {
  if (!text.empty() && std::ranges::find(texts, text) == texts.end()) {
    texts.push_back(std::move(text));
  }
}

bool has_features(const gantry_device_info& info, uint32_t features) {
  return (info.features & features) == features;
}

std::string describe_device(const gantry_device_info& info, uint32_t needed_features) {
  const char* flaw = "";
  if (!is_chosen_type(info.type)) {
    flaw = ", which GANTRY_DEVICE_TYPE leaves out";
  } else if (!has_features(info, needed_features)) {
    flaw = ", which cannot reach host memory";
  }
  return fmt::format("{} ({}{})", info.architecture, info.name, flaw);
}

// How one device stands to the code.
struct Candidate {
  gantry_device_info info;
  bool has_number;
  bool has_image;
  bool has_features;
  std::string setting_for_image;     // makes it run the code as it is
  std::string setting_for_features;  // gives it the features, for code that is built again

  bool fits() const { return has_image && has_features; }
  bool is_allowed() const { return is_chosen_type(info.type); }
  bool is_cpu() const { return info.type == GANTRY_DEVICE_CPU; }

  // Code that names none of the target's features, which follow a colon, runs however they are set.
  std::string offload_arch() const {
    return (info.features & GANTRY_FEATURE_RUNS_GRIDS) == 0
               ? "host"
               : std::string(split(info.architecture, ':').front());
  }
};

using Candidates = std::vector<Candidate>;

std::string ask_for_setting(const Plugin& plugin, uint32_t index, Bytes image, uint32_t features) {
  const auto slot = plugin.table().suggest_setting;
  const char* text = slot != nullptr ? slot(index, image.data(), image.size(), features) : nullptr;
  return text != nullptr ? text : "";
}

Candidate examine(const Platform& platform, const Plugin& plugin, uint32_t index,
                  const CodeNeeds& needs) {
  const gantry_device_info& info = plugin.devices()[index];
  Candidate candidate = {info, platform.find_number(plugin, index).has_value(), false,
                         has_features(info, needs.features)};
  for (Bytes image : needs.images) {
    candidate.has_image |= plugin.table().image_match(index, image.data(), image.size()) > 0;
    if (candidate.setting_for_image.empty() && !image.empty()) {
      candidate.setting_for_image = ask_for_setting(plugin, index, image, needs.features);
    }
  }
  if (!candidate.has_features) {
    candidate.setting_for_features = ask_for_setting(plugin, index, {}, needs.features);
  }
  return candidate;
}

Candidates examine_all(Platform& platform, const CodeNeeds& needs,
                       bool (*may_start)(const Plugin&) = nullptr) {
  Candidates candidates;
  auto add = [&](const Plugin& plugin) {
    for (uint32_t index = 0; index < plugin.devices().size(); ++index) {
      if (platform.find_through_other_plugin(plugin, index) == nullptr) {
        candidates.push_back(examine(platform, plugin, index, needs));
      }
    }
  };
  platform.survey(add, may_start);
  return candidates;
}

Texts settings_for(const Candidates& misfits) {
  Texts cures;
  for (const Candidate& device : misfits) {
    add_once(cures, device.setting_for_image);
  }
  return cures;
}

// One clause, which has all that a new build needs to run on every one of the devices.
std::string rebuild_for(const Candidates& misfits) {
  Texts architectures;
  Texts settings;
  bool never_has_features = false;
  for (const Candidate& device : misfits) {
    if (!device.has_image || device.has_features || !device.setting_for_features.empty()) {
      add_once(architectures, device.offload_arch());
    }
    add_once(settings, device.setting_for_features);
    never_has_features |= !device.has_features && device.setting_for_features.empty();
  }
  Texts changes;
  if (!architectures.empty()) {
    changes.push_back("with --offload-arch=" + join(architectures, ","));
  }
  if (never_has_features) {
    changes.emplace_back(
        "without requires unified_shared_memory, unless a driver that shares the host's memory "
        "can be installed");
  }
  if (changes.empty()) {
    return "";
  }
  settings.insert(settings.begin(), "build it " + join(changes, " and "));
  return join(settings, " and ");
}

// A setting is enough for some of the devices, and only the others need a new build.
Texts cures_for(Candidates misfits) {
  Texts cures = settings_for(misfits);
  std::erase_if(misfits, [](const Candidate& device) { return !device.setting_for_image.empty(); });
  add_once(cures, rebuild_for(misfits));
  return cures;
}

// Why a plugin that the code was built for offers no device.
struct Absences {
  Texts cures;
  bool has_failure = false;
};

Absences find_absences(Platform& platform, const CodeNeeds& needs) {
  Absences absences;
  for (Bytes image : needs.images) {
    const Result<ImageIdentity> identity = identify_image(image);
    if (!identity.ok() || identity->format == ImageFormat::kBitcode) {
      continue;
    }
    bool has_plugin = false;
    platform.survey([&](const Plugin& plugin) {
      if (!plugin.may_run(identity->format)) {
        return;
      }
      has_plugin = true;
      if (!plugin.is_installed()) {
        add_once(absences.cures, fmt::format("install plugin {}, which is missing", plugin.name()));
      } else if (plugin.failure().is(GANTRY_ERROR_UNAVAILABLE)) {
        add_once(absences.cures, fmt::format("fix the driver of plugin {} ({})", plugin.name(),
                                             plugin.failure().message()));
      } else if (!plugin.failure().ok()) {
        absences.has_failure = true;
      } else if (plugin.devices().empty()) {
        add_once(
            absences.cures,
            fmt::format("ask gantry-info --check why plugin {} finds no device", plugin.name()));
      }
    });
    if (!has_plugin) {
      add_once(absences.cures, "unset GANTRY_PLUGINS, which leaves out the plugin for its images");
    }
  }
  return absences;
}

template <class Predicate>
Candidates those_that(Candidates candidates, Predicate is_kept) {
  std::erase_if(candidates, std::not_fn(is_kept));
  return candidates;
}

}  // namespace

std::string describe_machine(Platform& platform, uint32_t needed_features) {
  Texts kinds;
  std::string problems;
  platform.survey([&](const Plugin& plugin) {
    if (!plugin.failure().ok() && !plugin.failure().is(GANTRY_ERROR_UNAVAILABLE)) {
      problems += fmt::format(" Plugin {} failed: {}.", plugin.name(), plugin.failure().message());
    }
    for (const gantry_device_info& info : plugin.devices()) {
      add_once(kinds, describe_device(info, needed_features));
    }
  });
  return fmt::format("The devices here are: {}.{}", kinds.empty() ? "none" : join(kinds, ", "),
                     problems);
}

std::string suggest_cure(Platform& platform, const CodeNeeds& needs) {
  const Candidates all = examine_all(platform, needs);
  const Candidates allowed = those_that(all, &Candidate::is_allowed);
  const Candidates misfits = those_that(allowed, std::not_fn(&Candidate::fits));
  Texts cures;
  if (misfits.size() < allowed.size()) {
    cures.emplace_back("choose a device that fits");
    std::ranges::move(cures_for(those_that(misfits, &Candidate::has_number)),
                      std::back_inserter(cures));
  } else if (std::ranges::any_of(all, &Candidate::fits)) {
    cures.emplace_back("unset GANTRY_DEVICE_TYPE");
  } else if (cures = settings_for(misfits); cures.empty()) {
    const Absences absences = find_absences(platform, needs);
    const Candidates gpus = those_that(misfits, std::not_fn(&Candidate::is_cpu));
    if (!absences.has_failure) {
      add_once(cures, rebuild_for(gpus.empty() ? misfits : gpus));
    }
    cures.insert(cures.end(), absences.cures.begin(), absences.cures.end());
  }
  return join(cures, "; or else ");
}

std::string describe_machine_and_cure(Platform& platform, const CodeNeeds& needs) {
  const std::string cure = suggest_cure(platform, needs);
  return describe_machine(platform, needs.features) +
         (cure.empty() ? "" : fmt::format(" To cure it, {}.", cure));
}

std::optional<IdleGpus> find_idle_gpus(Platform& platform, const CodeNeeds& needs,
                                       Numbered numbered) {
  // No vendor's library is started for a user who has chosen the CPU.
  if (!are_cards_chosen()) {
    return std::nullopt;
  }
  const Candidates all = examine_all(
      platform, needs, settings().is_set(Setting::kPlugins) ? nullptr : is_worth_asking_for_gpus);
  const Candidates idle = those_that(all, [&](const Candidate& device) {
    return !device.is_cpu() && device.is_allowed() && !device.fits() &&
           (numbered == Numbered::kMayBeIdle || !device.has_number);
  });
  if (idle.empty()) {
    return std::nullopt;
  }
  Texts kinds;
  for (const Candidate& device : idle) {
    add_once(kinds, describe_device(device.info, needs.features));
  }
  return IdleGpus{join(kinds, " and "), join(cures_for(idle), "; and ")};
}

}  // namespace gantry
