#include "compiler/driver/hip/targets.h"

#include <algorithm>

#include "support/text.h"

namespace gantry::cc::hip {
namespace {

// The oldest chip that both CUDA 12 and CUDA 13 compile for.
constexpr long kOldestChip = 75;

std::string_view from_environment(const char* name) {
  const char* value = std::getenv(name);
  return trim(value != nullptr ? value : "");
}

// With no vendor, any will do.
Arguments native_architectures(const Toolchain& toolchain, std::optional<Vendor> vendor) {
  Arguments found;
  for (const Target& target : native_targets(toolchain)) {
    if (target.vendor == vendor.value_or(target.vendor)) {
      found.push_back(target.architecture);
    }
  }
  return found;
}

Result<Arguments> of_platform(std::string_view platform, const Toolchain& toolchain) {
  const std::string name = to_lower(platform);
  if (name == "spirv") {
    return Arguments{"spirv64"};
  }
  if (name != "amd" && name != "nvidia") {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "HIP_PLATFORM is {}, and may be amd, nvidia or spirv", in_quotes(platform));
  }
  const Arguments present =
      native_architectures(toolchain, name == "amd" ? Vendor::kAmd : Vendor::kNvidia);
  const std::string usual = name == "amd" ? "gfx90a" : fmt::format("compute_{}", kOldestChip);
  return present.empty() ? Arguments{usual} : present;
}

// nvcc adds PTX for later chips, and Makefiles count on that.
Arguments with_nvcc_chips(Arguments native, const Arguments& given) {
  for (const std::string& name : given) {
    const std::string chip = name.substr(name.find('_') + 1);
    const bool is_too_old = std::strtol(chip.c_str(), nullptr, 10) < kOldestChip;
    native.push_back("compute_" + (is_too_old ? std::to_string(kOldestChip) : chip));
    if (name.starts_with("sm_") && !is_too_old) {
      native.push_back(name);
    }
  }
  return native;
}

Result<Arguments> lists_to_build_for(const Options& options, const Toolchain& toolchain) {
  if (!options.architectures.empty()) {
    return options.architectures;
  }
  if (const std::string_view list = from_environment("GANTRY_OFFLOAD_ARCH"); !list.empty()) {
    return Arguments{std::string(list)};
  }
  if (const std::string_view platform = from_environment("HIP_PLATFORM"); !platform.empty()) {
    return of_platform(platform, toolchain);
  }
  return with_nvcc_chips({"native"}, toolchain.cuda ? options.nvcc_architectures : Arguments());
}

}  // namespace

Result<Arguments> choose_architectures(const Options& options, const Toolchain& toolchain) {
  GANTRY_ASSIGN(const Arguments lists, lists_to_build_for(options, toolchain));
  // CMake's lists have semicolons.
  std::string list = to_lower(join(lists, ","));
  std::ranges::replace(list, ';', ',');
  Arguments chosen;
  for (std::string_view part : split(list, ',')) {
    const std::string name(trim(part));
    for (const std::string& each :
         name == "native" ? native_architectures(toolchain, std::nullopt) : Arguments{name}) {
      if (std::ranges::count(chosen, each) == 0) {
        chosen.push_back(each);
      }
    }
  }
  return chosen;
}

}  // namespace gantry::cc::hip
