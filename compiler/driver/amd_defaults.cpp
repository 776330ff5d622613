#include "compiler/driver/amd_defaults.h"

#include <algorithm>

namespace gantry::cc {
namespace {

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
  return toolchain.library_dir / "gantry/clang-22-amdgpu.cfg";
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
    options.emplace_back("-fatomic-fine-grained-memory");
  }
  if (std::ranges::none_of(targets, names_generic_target, &Target::architecture) &&
      std::ranges::none_of(given, [](const std::string& option) {
        return option.starts_with("--offload-arch=") && names_generic_target(option);
      })) {
    options.emplace_back("-mcode-object-version=5");
  }
  return options;
}

}  // namespace gantry::cc
