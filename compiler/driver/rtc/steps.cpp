#include "compiler/driver/rtc/steps.h"

#include <sys/utsname.h>

#include "compiler/driver/amd_defaults.h"
#include "support/system/process.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

namespace fs = std::filesystem;
using cc::Vendor;

constexpr int kClangVersion = 22;

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// As a CPU device reports it.
std::string this_processor() {
  utsname system{};
  uname(&system);
  return system.machine;
}

// A program that is built with clang 19 often runs with GANTRY_CLANG still set.
Result<cc::Toolchain> find_clang_22() {
  Result<cc::Toolchain> found = cc::find_toolchain({});
  if (found.ok() && found->clang_version == 19 && unsetenv("GANTRY_CLANG") == 0) {
    found = cc::find_toolchain({});
  }
  if (!found.ok()) {
    return error(GANTRY_ERROR_UNAVAILABLE, "there is no compiler: {}", found.status().message());
  }
  if (found->clang_version != kClangVersion) {
    return error(GANTRY_ERROR_UNAVAILABLE,
                 "there is no compiler: {} is version {}, and run-time compilation needs clang {}",
                 found->clang.string(), found->clang_version, kClangVersion);
  }
  return found;
}

}  // namespace

Result<std::string> native_architecture() {
  GANTRY_ASSIGN(const cc::Toolchain toolchain, find_clang_22());
  return cc::native_targets(toolchain).front().architecture;
}

Result<Steps> Steps::plan(std::string_view architecture, Options options) {
  Steps steps;
  steps.options_ = std::move(options);
  GANTRY_TRY(steps.choose_target(architecture));
  GANTRY_TRY(steps.find_tools());
  return steps;
}

Status Steps::choose_target(std::string_view architecture) {
  constexpr std::string_view kVirtual = "compute_";
  std::string name = to_lower(trim(architecture));
  stops_at_ptx_ = name.starts_with(kVirtual);
  if (stops_at_ptx_) {
    name.replace(0, kVirtual.size(), "sm_");
  }
  Result<cc::Target> target = cc::parse_target(name == this_processor() ? "host" : name);
  if (!target.ok() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:+-") != std::string::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "unknown architecture {}; give one of host, spirv64, an NVIDIA chip such as sm_90 "
                 "or compute_90, or an AMD chip such as gfx90a",
                 in_quotes(architecture));
  }
  target_ = *target;
  return {};
}

Status Steps::find_tools() {
  GANTRY_ASSIGN(toolchain_, find_clang_22());
  if (!find_program(lower_kernels())) {
    return error(
        GANTRY_ERROR_UNAVAILABLE,
        "there is no compiler: this Gantry lacks {}; install llvm-22-dev and build it again",
        lower_kernels().string());
  }
  // Without NVIDIA's assembler the image is PTX, which the driver compiles.
  if (target_.vendor == Vendor::kNvidia && !stops_at_ptx_ && toolchain_.cuda) {
    ptxas_ = find_program(*toolchain_.cuda / "bin/ptxas");
    ptxas_ = ptxas_ ? ptxas_ : find_program("ptxas");
  }
  return {};
}

fs::path Steps::own_file(std::string_view name) const {
  return toolchain_.library_dir / "gantry" / name;
}

fs::path Steps::lower_kernels() const {
  return own_file("compiler/lower-kernels");
}

fs::path Steps::spirv_link() const {
  return own_file("clang-22/spirv64-intel/spirv-link");
}

fs::path Steps::amd_runtime() const {
  return own_file("clang-22/amdgcn-amd-amdhsa/libompdevice.a");
}

// Older chips lack instructions that the runtime uses, and keep the driver's printf.
std::optional<fs::path> Steps::nvidia_runtime() const {
  constexpr std::string_view kPrefix = "sm_";
  constexpr long kOldestChip = 70;
  if (target_.vendor != Vendor::kNvidia ||
      std::strtol(target_.architecture.c_str() + kPrefix.size(), nullptr, 10) < kOldestChip) {
    return std::nullopt;
  }
  return own_file("clang-22/nvptx64-nvidia-cuda/libompdevice.a");
}

std::vector<fs::path> Steps::tools() const {
  std::vector<fs::path> files = {"/proc/self/exe", toolchain_.clang, lower_kernels()};
  if (const std::optional<fs::path> runtime = nvidia_runtime()) {
    files.push_back(*runtime);
  }
  if (target_.vendor == Vendor::kNvidia && toolchain_.cuda) {
    files.insert(files.end(),
                 {*toolchain_.cuda / "nvvm/libdevice/libdevice.10.bc", ptxas_.value_or("")});
  } else if (target_.vendor == Vendor::kAmd) {
    files.insert(files.end(), {amd_runtime(), cc::amd_defaults_file(toolchain_),
                               toolchain_.amd_math.value_or("/") / "ocml.bc"});
  } else if (target_.vendor == Vendor::kIntel) {
    files.insert(files.end(), {spirv_link(), spirv_link().replace_filename("runtime.bc")});
  }
  return files;
}

std::string_view Steps::missing_maths() const {
  if (target_.vendor == Vendor::kNvidia && !toolchain_.cuda) {
    return "maths needs NVIDIA's libdevice; install the CUDA toolkit and set CUDA_PATH";
  }
  if (target_.vendor == Vendor::kAmd && !toolchain_.amd_math) {
    return "maths needs AMD's ocml; install rocm-device-libs 6.2 or later and set ROCM_PATH";
  }
  return "";
}

// Clang chooses the version of PTX by the toolkit.
Arguments Steps::cuda_options() const {
  if (target_.vendor == Vendor::kNvidia && toolchain_.cuda) {
    return {"--cuda-path=" + toolchain_.cuda->string(), "-Wno-unknown-cuda-version"};
  }
  return {"--cuda-path=/dev/null", "-nogpulib", "--cuda-feature=+ptx80"};
}

// With errno, the built-ins inside <cmath> stay calls, which the prelude sends to the vendor's
// library. Clang's own printf would need the vendor's host runtime, except on NVIDIA.
Arguments Steps::language_options() const {
  const std::string chip = "--offload-arch=" + target_.architecture;
  if (target_.vendor == Vendor::kNvidia) {
    return Arguments{"-xcuda", chip, "-D__GANTRY_NVPTX__", "-fmath-errno"} + cuda_options();
  }
  if (target_.vendor == Vendor::kAmd) {
    // The version makes clang use its wrappers of <complex> and <new>, with no ROCm installed.
    return Arguments{"-xhip",
                     chip,
                     "-D__GANTRY_AMDGPU__",
                     "-fmath-errno",
                     "-fno-builtin-printf",
                     "--hip-version=6.2",
                     "--no-gpu-bundle-output",
                     toolchain_.amd_math ? "--rocm-device-lib-path=" + toolchain_.amd_math->string()
                                         : "-nogpulib"} +
           cc::amd_defaults_for_clang(toolchain_, options_.amd) + options_.amd;
  }
  return Arguments{"-xcuda", "--offload-arch=sm_70",
                   target_.vendor == Vendor::kIntel ? "-D__GANTRY_SPIRV__" : "-D__GANTRY_CPU__",
                   "-fno-math-errno", "-fno-builtin-printf"} +
         cuda_options();
}

Step Steps::front_end(const Workspace& workspace) const {
  const fs::path language = own_file("compiler/language");
  const std::string output = workspace.path_of("kernels.bc");
  // The user's options come after those that they may override, and before those that they may not.
  Arguments command = {toolchain_.clang, "-std=c++17", options_.level, "-fno-color-diagnostics"};
  // The full rules for complex products and quotients would need a library.
  command = command + Arguments{"-fcomplex-arithmetic=improved", "-Wno-overriding-complex-range"};
  for (const std::string& header :
       Arguments{language / "prelude.h", workspace.macros(), language / "assertion.h"}) {
    command = command + Arguments{"-include", header};
  }
  command = command + Arguments{"-I", workspace.headers()} + options_.front_end +
            Arguments{"-isystem", language / "compatibility"} + language_options();
  if (options_.line_tables) {
    const bool is_ptx = target_.vendor == Vendor::kNvidia;
    command.emplace_back(is_ptx ? "-gline-directives-only" : "-gline-tables-only");
  }
  return {command + Arguments{"--offload-device-only", "-nogpuinc", "-fuse-cuid=none",
                              "-foffload-implicit-host-device-templates", "-fno-crash-diagnostics",
                              "-Qunused-arguments", "-Xclang", "-disable-llvm-passes", "-emit-llvm",
                              "-c", "-MD", "-MT", "kernels", "-MF",
                              workspace.path_of(kDependencies), workspace.source(), "-o", output},
          output};
}

std::vector<Step> Steps::back_end(const Workspace& workspace, const std::string& input) const {
  auto step = [&](const Arguments& command, std::string_view name) {
    const std::string output = workspace.path_of(name);
    return Step{command + Arguments{"-o", output}, output};
  };
  const Arguments clang = {toolchain_.clang, options_.level, "-fno-crash-diagnostics",
                           "-Qunused-arguments", input};
  const std::string& chip = target_.architecture;
  switch (target_.vendor) {
    case Vendor::kNvidia: {
      const Step ptx =
          step(clang + Arguments{"--target=nvptx64-nvidia-cuda", "-march=" + chip, "-S"} +
                   cuda_options(),
               "module.ptx");
      if (!ptxas_) {
        return {ptx};
      }
      const Arguments lines = options_.line_tables ? Arguments{"-lineinfo"} : Arguments();
      return {ptx, step(Arguments{*ptxas_, "-arch=" + chip, ptx.output} + options_.ptxas + lines,
                        "module.cubin")};
    }
    case Vendor::kAmd:
      // Below -O2 the device runtime is not inlined. Functions compiled at -O0 stay unoptimised.
      return {step(clang + options_.amd +
                       Arguments{"--target=amdgcn-amd-amdhsa", "-mcpu=" + chip, "-nogpulib",
                                 "-flto", "-Wl,--lto-O3", amd_runtime()},
                   "module.hsaco")};
    case Vendor::kIntel:
      return {step({spirv_link(), input}, "module.spv")};
    case Vendor::kHost:
      break;
  }
  return {step(clang + options_.cpu +
                   Arguments{"-shared", "-fPIC", "-nostartfiles", "-lm", "-Wl,--no-undefined"},
               "module.so")};
}

std::vector<Step> Steps::in(const Workspace& workspace) const {
  const char* lowering = "gpu";
  if (target_.vendor == Vendor::kIntel || target_.vendor == Vendor::kHost) {
    lowering = target_.vendor == Vendor::kIntel ? "spirv" : "cpu";
  }
  const Step first = front_end(workspace);
  const std::string lowered = workspace.path_of("lowered.bc");
  std::vector<Step> steps = back_end(workspace, lowered);
  Step lower = {{lower_kernels(), lowering, first.output, lowered, workspace.path_of(kManifest)},
                lowered};
  if (const std::optional<fs::path> runtime = nvidia_runtime()) {
    lower.command.push_back(*runtime);
  }
  steps.insert(steps.begin(), {first, lower});
  return steps;
}

}  // namespace gantry::rtc
