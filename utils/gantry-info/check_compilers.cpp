// What is missing counts as a problem only if a device here needs it.
#include "compiler/driver/toolchain.h"
#include "utils/gantry-info/check.h"

namespace gantry {
namespace {

bool has_device_of(Platform& platform, cc::Vendor vendor) {
  for (int number = 0; number < platform.count(); ++number) {
    const Result<cc::Target> target =
        cc::parse_target(platform.device(number).handle().info().architecture);
    if (target.ok() && target->vendor == vendor) {
      return true;
    }
  }
  return false;
}

Finding check_compiler(const Result<cc::Toolchain>& toolchain, cc::Language language) {
  const bool is_fortran = language == cc::Language::kFortran;
  const char* subject = is_fortran ? "Fortran" : "C and C++";
  const Finding::Verdict if_absent = is_fortran ? Finding::kNote : Finding::kProblem;
  if (!toolchain.ok()) {
    return {if_absent, subject, std::string(toolchain.status().message())};
  }
  const std::string compiler = toolchain->clang;
  if (cc::find_compiler(toolchain->clang_version) == nullptr) {
    return {if_absent, subject,
            fmt::format("{} is version {}; use clang {}", compiler, toolchain->clang_version,
                        cc::versions_with(0))};
  }
  if (std::error_code ignored; !exists(toolchain->device_runtime(cc::Vendor::kAmd), ignored)) {
    return {if_absent, subject,
            fmt::format("this Gantry has no device runtime; install clang-{} and build it again",
                        cc::kLlvmVersion)};
  }
  Status built = cc::check_gantry_link(*toolchain);
  if (built.ok() && !is_fortran) {
    built = cc::check_plugin(*toolchain);
  }
  return built.ok() ? Finding{Finding::kFine, subject, compiler}
                    : Finding{if_absent, subject, std::string(built.message())};
}

}  // namespace

Findings check_compilers(Platform& platform) {
  const Result<cc::Toolchain> toolchain = cc::find_toolchain({});
  Findings findings = {
      check_compiler(toolchain, cc::Language::kC),
      check_compiler(cc::find_toolchain({.language = cc::Language::kFortran}),
                     cc::Language::kFortran),
  };
  if (!toolchain.ok()) {
    return findings;
  }
  auto require = [&](cc::Vendor vendor, const char* subject,
                     const std::optional<std::filesystem::path>& found, const char* otherwise) {
    if (found) {
      findings.push_back({Finding::kFine, subject, *found});
    } else {
      findings.push_back({has_device_of(platform, vendor) ? Finding::kProblem : Finding::kNote,
                          subject, otherwise});
    }
  };
  require(cc::Vendor::kNvidia, "NVIDIA's assembler and maths library", toolchain->cuda,
          "not found; install the CUDA toolkit and set CUDA_PATH");
  require(cc::Vendor::kAmd, "AMD's maths library", toolchain->amd_math,
          "not found, so kernels cannot call sin, exp and the like; install rocm-device-libs 6.2 "
          "or later and set ROCM_PATH");
  return findings;
}

}  // namespace gantry
