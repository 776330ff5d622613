#include "compiler/driver/kernels/front_end.h"

#include "compiler/driver/amd_defaults.h"

namespace gantry::cc {
namespace {

// The version makes clang use its wrappers of <complex> and <new>, with no ROCm installed.
const Arguments kAsHip = {"-xhip", "--hip-version=6.2"};

// Clang chooses the version of PTX by the toolkit.
Arguments cuda_options(const Toolchain& toolchain, const Target& target) {
  if (target.vendor == Vendor::kNvidia && toolchain.cuda) {
    return {"--cuda-path=" + toolchain.cuda->string(), "-Wno-unknown-cuda-version"};
  }
  return {"--cuda-path=/dev/null", "-nogpulib", "--cuda-feature=+ptx80"};
}

// Clang adds those wrappers for HIP only when the target is AMD.
Arguments hip_for_nvptx(const Toolchain& toolchain) {
  Arguments options =
      kAsHip + Arguments{"--offload-targets=nvptx64-nvidia-cuda", "--no-gpu-bundle-output"};
  for (const char* libraries : {"lib", "lib64"}) {
    options.push_back(fmt::format("-isystem{}/../{}/clang/{}/include/cuda_wrappers",
                                  toolchain.llvm_tools.string(), libraries,
                                  toolchain.clang_version));
  }
  return options;
}

// With errno, the built-ins inside <cmath> stay calls, which the prelude sends to the vendor's
// library. Clang's own printf would need the vendor's host runtime, except on NVIDIA.
Arguments target_options(const Toolchain& toolchain, const Target& target, KernelLanguage language,
                         const Arguments& given) {
  const std::string chip = "--offload-arch=" + target.architecture;
  if (target.vendor == Vendor::kAmd) {
    return kAsHip +
           Arguments{chip,
                     "-D__GANTRY_AMDGPU__",
                     "-fmath-errno",
                     "-fno-builtin-printf",
                     "--no-gpu-bundle-output",
                     toolchain.amd_math ? "--rocm-device-lib-path=" + toolchain.amd_math->string()
                                        : "-nogpulib"} +
           amd_defaults_for_clang(toolchain, given);
  }
  const Arguments nvptx =
      cuda_options(toolchain, target) +
      (language == KernelLanguage::kHip ? hip_for_nvptx(toolchain) : Arguments{"-xcuda"});
  if (target.vendor == Vendor::kNvidia) {
    return nvptx + Arguments{chip, "-D__GANTRY_NVPTX__", "-fmath-errno"};
  }
  const Arguments stand_in = {
      "--offload-arch=sm_70",
      target.vendor == Vendor::kIntel ? "-D__GANTRY_SPIRV__" : "-D__GANTRY_CPU__",
      "-fno-math-errno", "-fno-builtin-printf"};
  // A HIP program takes these macros to mean that it may use PTX.
  const Arguments no_ptx = {"-U__CUDA_ARCH__", "-U__NVPTX__", "-U__PTX__"};
  return nvptx + stand_in + (language == KernelLanguage::kHip ? no_ptx : Arguments());
}

}  // namespace

// A program often runs with GANTRY_CLANG still naming the clang that built it, which may be one
// that cannot compile kernels.
Result<Toolchain> find_kernel_toolchain(const Request& request) {
  Result<Toolchain> found = find_toolchain(request);
  if (found.ok() && find_compiler(found->clang_version) != nullptr &&
      !found->has(kRunTimeCompiling) && unsetenv("GANTRY_CLANG") == 0) {
    found = find_toolchain(request);
  }
  if (!found.ok()) {
    return error(GANTRY_ERROR_UNAVAILABLE, "there is no compiler: {}", found.status().message());
  }
  if (!found->has(kRunTimeCompiling)) {
    return error(GANTRY_ERROR_UNAVAILABLE,
                 "there is no compiler: {} is version {}, and CUDA and HIP kernels need clang {}",
                 found->clang.string(), found->clang_version, versions_with(kRunTimeCompiling));
  }
  GANTRY_TRY(check_gantry_link(*found).within("there is no compiler"));
  GANTRY_TRY(check_plugin(*found).within("there is no compiler"));
  return found;
}

std::filesystem::path language_folder(const Toolchain& toolchain) {
  return toolchain.library_dir / "gantry/compiler/language";
}

Arguments device_pass_options(const Toolchain& toolchain, const Target& target,
                              KernelLanguage language, const Arguments& given, bool line_tables) {
  Arguments options = target_options(toolchain, target, language, given);
  // The full rules for complex products and quotients would need a library.
  options.insert(options.end(), {"-fcomplex-arithmetic=improved", "-Wno-overriding-complex-range"});
  // Structures then have the host's layout. See compiler/passes/kernels/long_doubles.cpp.
  options.insert(options.end(),
                 {"-Xclang", "-mlong-double-80", "-fplugin=" + toolchain.plugin().string()});
  if (line_tables) {
    const bool is_ptx = target.vendor == Vendor::kNvidia;
    options.emplace_back(is_ptx ? "-gline-directives-only" : "-gline-tables-only");
  }
  return options + Arguments{"--offload-device-only", "-Qunused-arguments", "-Xclang",
                             "-disable-llvm-passes",  "-emit-llvm",         "-c"};
}

Arguments host_pass_options() {
  return kAsHip + Arguments{"--offload-host-only", "-nogpulib"};
}

Arguments default_pass_options() {
  return {"-nogpuinc"};
}

std::string without_summary(std::string diagnostics) {
  const size_t last_line = diagnostics.rfind('\n', diagnostics.size() - 2) + 1;
  if (diagnostics.find(" generated when compiling for ", last_line) != std::string::npos) {
    diagnostics.resize(last_line);
  }
  return diagnostics;
}

}  // namespace gantry::cc
