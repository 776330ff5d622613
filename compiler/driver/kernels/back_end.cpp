#include "compiler/driver/kernels/back_end.h"

#include <sys/utsname.h>

#include "compiler/driver/amd_defaults.h"
#include "compiler/driver/kernels/front_end.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

// The file that the steps leave beside the image.
constexpr std::string_view kManifest = "manifest";

// As a CPU device reports it.
std::string this_processor() {
  utsname system{};
  uname(&system);
  return system.machine;
}

}  // namespace

Result<BackEnd> BackEnd::plan(const Toolchain& toolchain, std::string_view architecture) {
  constexpr std::string_view kVirtual = "compute_";
  std::string name = to_lower(trim(architecture));
  const bool stops_at_ptx = name.starts_with(kVirtual);
  if (stops_at_ptx) {
    name.replace(0, kVirtual.size(), "sm_");
  }
  Result<Target> target = parse_target(name == this_processor() ? "host" : name);
  if (!target.ok() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:+-") != std::string::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "unknown architecture {}; give one of host, spirv64, an NVIDIA chip such as sm_90 "
                 "or compute_90, or an AMD chip such as gfx90a",
                 in_quotes(architecture));
  }
  BackEnd back_end;
  back_end.toolchain_ = toolchain;
  back_end.target_ = *target;
  // Without NVIDIA's assembler the image is PTX, which the driver compiles.
  if (target->vendor == Vendor::kNvidia && !stops_at_ptx && toolchain.cuda) {
    const std::optional<fs::path> own = find_program(*toolchain.cuda / "bin/ptxas");
    back_end.ptxas_ = own ? own : find_program("ptxas");
  }
  return back_end;
}

// Older NVIDIA chips lack instructions that the runtime uses, and keep the driver's printf.
std::optional<fs::path> BackEnd::device_runtime() const {
  constexpr std::string_view kPrefix = "sm_";
  constexpr long kOldestChip = 70;
  if (target_.vendor == Vendor::kHost ||
      (target_.vendor == Vendor::kNvidia &&
       std::strtol(target_.architecture.c_str() + kPrefix.size(), nullptr, 10) < kOldestChip)) {
    return std::nullopt;
  }
  return toolchain_.device_runtime(target_.vendor);
}

std::vector<fs::path> BackEnd::tools() const {
  std::vector<fs::path> files = {"/proc/self/exe", toolchain_.clang, toolchain_.plugin(),
                                 toolchain_.gantry_link()};
  if (const std::optional<fs::path> runtime = device_runtime()) {
    files.push_back(*runtime);
  }
  if (target_.vendor == Vendor::kNvidia && toolchain_.cuda) {
    files.insert(files.end(),
                 {*toolchain_.cuda / "nvvm/libdevice/libdevice.10.bc", ptxas_.value_or("")});
  } else if (target_.vendor == Vendor::kAmd) {
    files.insert(files.end(),
                 {amd_defaults_file(toolchain_), toolchain_.amd_math.value_or("/") / "ocml.bc"});
  }
  return files;
}

Result<compiler::Compilation> BackEnd::read_result(const std::vector<Step>& steps,
                                                   const TemporaryFolder& folder) {
  compiler::Compilation made;
  GANTRY_ASSIGN(made.image, read_text(steps.back().output));
  GANTRY_ASSIGN(const std::string record, read_text(folder.path_of(kManifest)));
  GANTRY_ASSIGN(made.manifest, compiler::decode<compiler::Manifest>(compiler::bytes_of(record)));
  return made;
}

std::string_view BackEnd::missing_maths() const {
  if (target_.vendor == Vendor::kNvidia && !toolchain_.cuda) {
    return "maths needs NVIDIA's libdevice; install the CUDA toolkit and set CUDA_PATH";
  }
  if (target_.vendor == Vendor::kAmd && !toolchain_.amd_math) {
    return "maths needs AMD's ocml; install rocm-device-libs 6.2 or later and set ROCM_PATH";
  }
  return "";
}

bool BackEnd::lacks_maths(std::string_view image) const {
  return !missing_maths().empty() && image.find(") __nv_") != std::string_view::npos;
}

std::vector<Step> BackEnd::steps(const Arguments& inputs, const BackEndOptions& options,
                                 const TemporaryFolder& folder) const {
  std::vector<Step> steps;
  // Each step reads the output of the one before.
  auto add = [&](Arguments command, std::string_view name) {
    const std::string output = folder.path_of(name);
    const Arguments files =
        (steps.empty() ? inputs : Arguments{steps.back().output}) + Arguments{"-o", output};
    command.insert(command.begin() + 1, files.begin(), files.end());
    steps.push_back({std::move(command), output});
  };
  const std::string level = options.level.substr(2);
  Arguments link = Arguments{toolchain_.gantry_link(),
                             "--source=kernels",
                             "--offload-arch=" + target_.architecture,
                             "--level=" + level,
                             "--plugin-opt=O" + (level == "s" || level == "z" ? "2" : level),
                             "--tools=" + toolchain_.llvm_tools.string(),
                             "--manifest=" + folder.path_of(kManifest)} +
                   options.link;
  if (const std::optional<fs::path> runtime = device_runtime()) {
    link.push_back("--runtime=" + runtime->string());
  }
  switch (target_.vendor) {
    case Vendor::kNvidia:
      add(link + Arguments{"--emit-asm"}, "module.ptx");
      if (ptxas_) {
        add(Arguments{*ptxas_, "-arch=" + target_.architecture} + options.ptxas, "module.cubin");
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
      add(Arguments{toolchain_.clang, options.level, "-fno-crash-diagnostics", "-Qunused-arguments",
                    "-shared", "-fPIC", "-nostartfiles", "-lm", "-Wl,--no-undefined"} +
              options.cpu,
          "module.so");
      break;
  }
  return steps;
}

}  // namespace gantry::cc
