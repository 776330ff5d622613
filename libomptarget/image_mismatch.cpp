#include "libomptarget/image_mismatch.h"

#include <algorithm>

#include "support/text.h"

namespace gantry {
namespace {

const char* why_refused(const gantry_device_info& device, bool needs_host_memory) {
  if (!is_chosen_type(device.type)) {
    return ", which GANTRY_DEVICE_TYPE leaves out";
  }
  const bool reaches_host = (device.features & GANTRY_FEATURE_REACHES_HOST_MEMORY) != 0;
  return needs_host_memory && !reaches_host ? ", which cannot reach host memory" : "";
}

// A missing driver is worth a word only where the program was built for it.
std::string describe_missing_drivers(Platform& platform, std::span<const ImageFormat> formats) {
  std::string text;
  platform.survey([&](const Plugin& plugin) {
    if (plugin.failure().is(GANTRY_ERROR_UNAVAILABLE) &&
        std::ranges::any_of(formats, [&](ImageFormat format) { return plugin.may_run(format); })) {
      text += fmt::format(" Or else mend the driver of plugin {}: {}.", plugin.name(),
                          plugin.failure().message());
    }
  });
  return text;
}

}  // namespace

std::string describe_machine(Platform& platform, bool needs_host_memory) {
  std::vector<std::string> kinds;
  std::string problems;
  platform.survey([&](const Plugin& plugin) {
    if (!plugin.failure().ok() && !plugin.failure().is(GANTRY_ERROR_UNAVAILABLE)) {
      problems += fmt::format(" Plugin {} failed: {}.", plugin.name(), plugin.failure().message());
    }
    for (const gantry_device_info& info : plugin.devices()) {
      std::string kind = fmt::format("{} ({}{})", info.architecture, info.name,
                                     why_refused(info, needs_host_memory));
      if (std::ranges::find(kinds, kind) == kinds.end()) {
        kinds.push_back(std::move(kind));
      }
    }
  });
  return fmt::format("The devices here are: {}.{}", kinds.empty() ? "none" : join(kinds, ", "),
                     problems);
}

std::string explain_mismatch(Platform& platform,
                             std::span<const std::shared_ptr<const Program>> programs) {
  if (programs.empty()) {
    return "no registered image holds the region. Compile and link every object with the same "
           "version of clang and the same offload options.";
  }
  std::vector<std::string> held;
  std::vector<ImageFormat> formats;
  bool needs_host_memory = false;
  for (const auto& program : programs) {
    held.push_back(program->describe_images());
    for (Bytes image : program->images) {
      if (Result<ImageIdentity> identity = identify_image(image); identity.ok()) {
        formats.push_back(identity->format);
      }
    }
    needs_host_memory |= program->requires_unified_memory();
  }
  return fmt::format(
      "the program holds images for {}{}. {} Build it with a matching --offload-arch.{}",
      join(held, "; "), needs_host_memory ? ", and requires unified_shared_memory" : "",
      describe_machine(platform, needs_host_memory), describe_missing_drivers(platform, formats));
}

}  // namespace gantry
