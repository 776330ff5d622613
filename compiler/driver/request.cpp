#include "compiler/driver/request.h"

#include <algorithm>
#include <initializer_list>

#include "support/text.h"

namespace gantry::cc {
namespace {

std::optional<std::string_view> value_after(std::string_view prefix, std::string_view argument) {
  if (!argument.starts_with(prefix)) {
    return std::nullopt;
  }
  return argument.substr(prefix.size());
}

// The argument after such an option is its value, whatever it looks like.
bool takes_next_argument(std::string_view option) {
  return option.starts_with("-X") ||
         is_one_of(option, {"-o", "-x", "-mllvm", "-include", "-MF", "-MT", "-MQ", "-I", "-L", "-D",
                            "-U", "-J", "-mmlir", "-module-dir"});
}

Status add_architectures(std::string_view given, Request& request) {
  // CMake's variable has the same name as ours, and its lists have semicolons.
  std::string list(given);
  std::ranges::replace(list, ';', ',');
  for (std::string_view part : split(list, ',')) {
    const std::string name = to_lower(trim(part));
    if (name == "native") {
      request.native = true;
    } else {
      GANTRY_ASSIGN(Target target, parse_target(name));
      request.add_target(target);
    }
  }
  return {};
}

Status read_own_option(std::string_view option, Request& request) {
  if (option == "--gantry-ptx") {
    request.ptx = true;
  } else if (option == "--gantry-device-runtime=gantry") {
    request.device_runtime = DeviceRuntime::kGantry;
  } else if (option == "--gantry-device-runtime=stock") {
    request.device_runtime = DeviceRuntime::kStock;
  } else if (option == "--gantry-flags=compile" || option == "--gantry-flags=link") {
    request.action = Action::kPrintFlags;
    request.has_input = true;
    request.links = option.ends_with("link");
  } else {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "unknown option '{}'; Gantry's are --gantry-device-runtime=gantry|stock, "
                 "--gantry-ptx and --gantry-flags=compile|link",
                 option);
  }
  return {};
}

int level_of(std::string_view option) {
  if (is_one_of(option, {"-O", "-O1", "-Og"})) {
    return 1;
  }
  if (is_one_of(option, {"-O2", "-Os", "-Oz"})) {
    return 2;
  }
  return option == "-O0" ? 0 : 3;
}

void observe_clang_option(std::string_view option, Request& request) {
  if (option == "--help") {
    request.action = Action::kHelp;
  } else if (option == "--version") {
    request.action = Action::kVersion;
  } else if (is_one_of(option, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"})) {
    request.links = false;
  } else if (option.starts_with("-O")) {
    request.link_level = level_of(option);
  } else if (auto path = value_after("--cuda-path=", option)) {
    request.cuda_path = *path;
  } else if (option.starts_with("--rocm-path=") || option.starts_with("--rocm-device-lib-path=")) {
    request.names_rocm = true;
  } else if (option == "-" || !option.starts_with('-') || option.starts_with("-l") ||
             option.starts_with("-Wl,")) {
    request.has_input = true;
  }
}

}  // namespace

void Request::add_target(const Target& target) {
  if (std::ranges::find(targets, target) == targets.end()) {
    targets.push_back(target);
  }
}

bool Request::targets_vendor(Vendor vendor) const {
  return std::ranges::find(targets, vendor, &Target::vendor) != targets.end();
}

std::string triple_of(Vendor vendor) {
  switch (vendor) {
    case Vendor::kNvidia:
      return "nvptx64-nvidia-cuda";
    case Vendor::kAmd:
      return "amdgcn-amd-amdhsa";
    case Vendor::kIntel:
      return "spirv64-intel";
    case Vendor::kHost:
      break;
  }
  return GANTRY_HOST_TRIPLE;
}

Result<Target> parse_target(std::string_view architecture) {
  if (architecture == "host") {
    return Target{Vendor::kHost, std::string(architecture)};
  }
  if (architecture.starts_with("sm_")) {
    return Target{Vendor::kNvidia, std::string(architecture)};
  }
  if (architecture.starts_with("gfx")) {
    return Target{Vendor::kAmd, std::string(architecture)};
  }
  if (architecture == "spirv64") {
    return Target{Vendor::kIntel, std::string(architecture)};
  }
  return error(
      GANTRY_ERROR_INVALID_ARGUMENT,
      "unknown architecture '{}'; --offload-arch takes host, native, an NVIDIA chip such "
      "as sm_90, an AMD chip such as gfx90a, spirv64 for Intel, or a list of these with commas",
      architecture);
}

Result<Request> parse_request(std::string_view program, std::span<const std::string> arguments,
                              std::string_view default_targets) {
  Request request;
  if (program.ends_with("++")) {
    request.language = Language::kCxx;
  } else if (program.ends_with("flang")) {
    request.language = Language::kFortran;
  }
  request.names_triples = std::ranges::any_of(arguments, [](const std::string& argument) {
    return argument.starts_with("-fopenmp-targets=") || argument.starts_with("--offload-targets=");
  });

  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    std::optional<std::string_view> list = value_after("--offload-arch=", argument);
    if (list && !request.names_triples) {
      GANTRY_TRY(add_architectures(*list, request));
    } else if (argument.starts_with("--gantry-")) {
      GANTRY_TRY(read_own_option(argument, request));
    } else {
      observe_clang_option(argument, request);
      request.passed_through.push_back(argument);
      if (takes_next_argument(argument) && i + 1 < arguments.size()) {
        request.passed_through.push_back(arguments[++i]);
      }
    }
  }
  if (request.targets.empty() && !request.native && !request.names_triples) {
    GANTRY_TRY(add_architectures(default_targets, request).within("GANTRY_OFFLOAD_ARCH"));
  }
  return request;
}

}  // namespace gantry::cc
