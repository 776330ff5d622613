#include "libomptarget/images/image_mismatch.h"

#include <algorithm>

#include "plugins-nextgen/common/modules/image_advice.h"
#include "support/log.h"
#include "support/text.h"

namespace gantry {
namespace {

CodeNeeds needs_of(Programs programs) {
  CodeNeeds needs;
  for (const auto& program : programs) {
    needs.images.insert(needs.images.end(), program->images.begin(), program->images.end());
    needs.features |= program->needed_features();
  }
  return needs;
}

std::string describe_images_of(Programs programs) {
  std::vector<std::string> descriptions;
  for (const auto& program : programs) {
    if (std::string images = program->describe_images();
        std::ranges::count(descriptions, images) == 0) {
      descriptions.push_back(std::move(images));
    }
  }
  const bool is_unified = std::ranges::any_of(programs, &Program::requires_unified_memory);
  return fmt::format("holds images for {}{}", join(descriptions, "; "),
                     is_unified ? ", and requires unified_shared_memory" : "");
}

}  // namespace

std::string explain_mismatch(Platform& platform, Programs programs) {
  if (programs.empty()) {
    return "no registered image holds the region. Compile and link every object with the same "
           "version of clang and the same offload options.";
  }
  return fmt::format("the program {}. {}", describe_images_of(programs),
                     describe_machine_and_cure(platform, needs_of(programs)));
}

void warn_of_idle_gpus(Platform& platform, Programs programs) {
  if (programs.empty()) {
    return;
  }
  if (const std::optional<IdleGpus> idle =
          find_idle_gpus(platform, needs_of(programs), Numbered::kAreInUse)) {
    log(GANTRY_LOG_WARN,
        "this program leaves {} idle: it {}. To cure it, {}. If that is meant, name the plugins "
        "to use in GANTRY_PLUGINS.",
        idle->description, describe_images_of(programs), idle->cure);
  }
}

}  // namespace gantry
