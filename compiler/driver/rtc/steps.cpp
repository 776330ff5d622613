#include "compiler/driver/rtc/steps.h"

#include <sys/utsname.h>

#include "compiler/driver/amd_defaults.h"
#include "support/system/process.h"
#include "support/text.h"

namespace gantry::rtc {
namespace {

namespace fs = std::filesystem;
using cc::Vendor;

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

// A program often runs with GANTRY_CLANG still naming the clang that built it, which may be one
// that cannot compile kernels.
Result<cc::Toolchain> find_clang() {
  Result<cc::Toolchain> found = cc::find_toolchain({});
  if (found.ok() && cc::find_compiler(found->clang_version) != nullptr &&
      !found->has(cc::kRunTimeCompiling) && unsetenv("GANTRY_CLANG") == 0) {
    found = cc::find_toolchain({});
  }
  if (!found.ok()) {
    return error(GANTRY_ERROR_UNAVAILABLE, "there is no compiler: {}", found.status().message());
  }
  if (!found->has(cc::kRunTimeCompiling)) {
    return error(GANTRY_ERROR_UNAVAILABLE,
                 "there is no compiler: {} is version {}, and run-time compilation needs clang {}",
                 found->clang.string(), found->clang_version,
                 cc::versions_with(cc::kRunTimeCompiling));
  }
  return found;
}

}  // namespace

Result<std::string> native_architecture() {
  GANTRY_ASSIGN(const cc::Toolchain toolchain, find_clang());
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
  GANTRY_ASSIGN(toolchain_, find_clang());
  GANTRY_TRY(cc::check_gantry_link(toolchain_).within("there is no compiler"));
  // Without NVIDIA's assembler the image is PTX, which the driver compiles.
  if (target_.vendor == Vendor::kNvidia && !stops_at_ptx_ && toolchain_.cuda) {
    ptxas_ = find_program(*toolchain_.cuda / "bin/ptxas");
    ptxas_ = ptxas_ ? ptxas_ : find_program("ptxas");
  }
  return {};
}

// Older NVIDIA chips lack instructions that the runtime uses, and keep the driver's printf.
std::optional<fs::path> Steps::device_runtime() const {
  constexpr std::string_view kPrefix = "sm_";
  constexpr long kOldestChip = 70;
  if (target_.vendor == Vendor::kHost ||
      (target_.vendor == Vendor::kNvidia &&
       std::strtol(target_.architecture.c_str() + kPrefix.size(), nullptr, 10) < kOldestChip)) {
    return std::nullopt;
  }
  return toolchain_.device_runtime(target_.vendor);
}

std::vector<fs::path> Steps::tools() const {
  std::vector<fs::path> files = {"/proc/self/exe", toolchain_.clang, toolchain_.gantry_link()};
  if (const std::optional<fs::path> runtime = device_runtime()) {
    files.push_back(*runtime);
  }
  if (target_.vendor == Vendor::kNvidia && toolchain_.cuda) {
    files.insert(files.end(),
                 {*toolchain_.cuda / "nvvm/libdevice/libdevice.10.bc", ptxas_.value_or("")});
  } else if (target_.vendor == Vendor::kAmd) {
    files.insert(files.end(), {cc::amd_defaults_file(toolchain_),
                               toolchain_.amd_math.value_or("/") / "ocml.bc"});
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
  const fs::path language = toolchain_.library_dir / "gantry/compiler/language";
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

std::vector<Step> Steps::in(const Workspace& workspace) const {
  std::vector<Step> steps = {front_end(workspace)};
  // Each step reads the output of the one before.
  auto add = [&](Arguments command, std::string_view name) {
    const std::string output = workspace.path_of(name);
    command.insert(command.begin() + 1, {steps.back().output, "-o", output});
    steps.push_back({std::move(command), output});
  };
  const std::string level = options_.level.substr(2);
  Arguments link = {toolchain_.gantry_link(),
                    "--source=kernels",
                    "--offload-arch=" + target_.architecture,
                    "--level=" + level,
                    "--plugin-opt=O" + (level == "s" || level == "z" ? "2" : level),
                    "--tools=" + toolchain_.llvm_tools.string(),
                    "--manifest=" + workspace.path_of(kManifest)};
  if (const std::optional<fs::path> runtime = device_runtime()) {
    link.push_back("--runtime=" + runtime->string());
  }
  switch (target_.vendor) {
    case Vendor::kNvidia:
      add(link + Arguments{"--emit-asm"}, "module.ptx");
      if (ptxas_) {
        const Arguments lines = options_.line_tables ? Arguments{"-lineinfo"} : Arguments();
        add(Arguments{*ptxas_, "-arch=" + target_.architecture} + options_.ptxas + lines,
            "module.cubin");
      }
      break;
    case Vendor::kAmd:
      add(link + Arguments{"-shared", "--no-undefined"}, "module.hsaco");
      break;
    case Vendor::kIntel:
      add(link, "module.spv");
      break;
    case Vendor::kHost:
      // Clang optimises and emits, since only it knows what -march means for each processor.
      add(link + Arguments{"--emit-bitcode"}, "lowered.bc");
      add(Arguments{toolchain_.clang, options_.level, "-fno-crash-diagnostics",
                    "-Qunused-arguments", "-shared", "-fPIC", "-nostartfiles", "-lm",
                    "-Wl,--no-undefined"} +
              options_.cpu,
          "module.so");
      break;
  }
  return steps;
}

}  // namespace gantry::rtc
