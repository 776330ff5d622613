#include "compiler/driver/amd_defaults.h"

#include <algorithm>

namespace gantry::cc {
namespace {

// Without this, an MI200 silently loses floating-point atomics in the host's memory.
constexpr const char* kAtomicsInHostMemory = "-fatomic-fine-grained-memory";
// Version 6 does not load before ROCm 6.2, but only it has targets for a family of chips.
constexpr const char* kOldCodeObjects = "-mcode-object-version=5";

// Since clang 22, -munsafe-fp-atomics by itself only lets an atomic flush denormal numbers.
bool wants_native_atomics(const Arguments& given) {
  bool wanted = false;
  for (const std::string& option : given) {
    if (option == "-munsafe-fp-atomics" || option == "-mno-unsafe-fp-atomics") {
      wanted = option == "-munsafe-fp-atomics";
    }
  }
  return wanted;
}

bool names_generic_target(std::string_view text) {
  return text.find("gfx") != std::string_view::npos &&
         text.find("-generic") != std::string_view::npos;
}

}  // namespace

std::filesystem::path amd_defaults_file(const Toolchain& toolchain) {
  return toolchain.files().concat("-amdgpu.cfg");
}

std::string amd_defaults_text() {
  std::string text = fmt::format("{}\n{}\n", kAtomicsInHostMemory, kOldCodeObjects);
  // -Xarch_ matches a whole target, so each family is listed with every choice of features.
  for (const char* family : {"9", "9-4", "10-1", "10-3", "11", "12"}) {
    for (const char* sramecc : {"", ":sramecc+", ":sramecc-"}) {
      for (const char* xnack : {"", ":xnack+", ":xnack-"}) {
        text += fmt::format("-Xarch_gfx{}-generic{}{} -mcode-object-version=6\n", family, sramecc,
                            xnack);
      }
    }
  }
  return text;
}

Arguments amd_defaults_for_clang(const Toolchain& toolchain, const Arguments& given) {
  Arguments options = {"--config=" + amd_defaults_file(toolchain).string()};
  if (wants_native_atomics(given)) {
    options.emplace_back("-fno-atomic-fine-grained-memory");
  }
  return options;
}

// flang cannot give one chip an option of its own, so it cannot read the file, and one generic
// target takes all the others to version 6.
Arguments amd_defaults_for_flang(std::span<const Target> targets, const Arguments& given) {
  Arguments options;
  if (!wants_native_atomics(given)) {
    options.emplace_back(kAtomicsInHostMemory);
  }
  if (std::ranges::none_of(targets, names_generic_target, &Target::architecture) &&
      std::ranges::none_of(given, [](const std::string& option) {
        return option.starts_with("--offload-arch=") && names_generic_target(option);
      })) {
    options.emplace_back(kOldCodeObjects);
  }
  return options;
}

}  // namespace gantry::cc
