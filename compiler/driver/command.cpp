#include "compiler/driver/command.h"

#include <algorithm>

#include "compiler/driver/amd_defaults.h"

namespace gantry::cc {
namespace {

constexpr int kOldClang = 19;
constexpr int kNewClang = 22;

// Options for LLVM, without which our device runtime is still right but slower.
//
// The optimiser would fix a loop's default chunk, which the runtime chooses for each launch.
constexpr const char* kKeepDefaultChunkOpen = "-openmp-opt-disable-folding";
// ptxas would unroll the loop over each one-iteration chunk of a `parallel for`, at a great cost
// in registers. This is for the link only, by when the program's own loops have been unrolled.
constexpr const char* kUnrollNoFurther = "-unroll-count=1";
// The runtime's call of a region's body can be inlined only after the runtime itself has been, and
// the call's types have been mended. LLVM's usual link, which follows, inlines just once.
constexpr const char* kFirstPasses =
    "openmp-opt-postlink,always-inline,function(instcombine<no-verify-fixpoint>)";
// Without ipsccp, the OpenMP pass deletes calls that write only through a shared local. With it,
// clang 19 builds a kernel that crashes.
constexpr const char* kPrepare = "globaldce,ipsccp";
constexpr const char* kPrepareOld = "globaldce";

// With these, a run of the front end stops early, unless we name another action for it.
bool stops_before_code(std::string_view option) {
  return option == "-E" || option == "-M" || option == "-MM" || option == "-fsyntax-only" ||
         option.starts_with("-save-temps") || option.starts_with("--save-temps");
}

class CommandBuilder {
 public:
  CommandBuilder(const Request& request, const Toolchain& toolchain)
      : request_(request),
        toolchain_(toolchain),
        old_clang_(toolchain.clang_version == kOldClang),
        stock_(request.device_runtime == DeviceRuntime::kStock),
        files_(toolchain.library_dir / fmt::format("gantry/clang-{}", toolchain.clang_version)) {}

  Result<Command> build() {
    GANTRY_TRY(check());
    add({toolchain_.clang});
    // Ours come first, so that the user's override them. Libraries come last, as linkers need.
    if (request_.language == Language::kFortran) {
      add_flang_options();
    } else {
      add_clang_options();
    }
    add(request_.passed_through);
    if (links()) {
      add_libraries();
    }
    return std::move(command_);
  }

 private:
  bool links() const { return request_.links && request_.has_input; }

  bool may_target(Vendor vendor) const {
    return request_.names_triples || request_.targets_vendor(vendor);
  }

  void add(const Arguments& arguments) {
    command_.arguments.insert(command_.arguments.end(), arguments.begin(), arguments.end());
  }

  void add_for_compiler(Vendor vendor, const std::string& option) {
    add({"-Xopenmp-target=" + triple_of(vendor), option});
  }

  void add_for_linker(Vendor vendor, const std::string& option) {
    add({"-Xoffload-linker-" + triple_of(vendor), option});
  }

  void use_our_link_step(Vendor vendor) {
    const std::string triple = triple_of(vendor);
    add({"-Xlinker", fmt::format("--device-compiler={}=-B{}", triple, (files_ / triple).string())});
  }

  void add_clang_options() {
    if (request_.language == Language::kCxx && request_.action == Action::kCompile) {
      add({"--driver-mode=g++"});
    }
    add({"--start-no-unused-arguments", "-fopenmp", "-idirafter", files_ / "include"});
    add({"-idirafter", toolchain_.library_dir.parent_path() / "include"});
    add_targets();
    add_nvidia_options();
    add_amd_options();
    add_intel_options();
    if (!stock_) {
      // Plain -mllvm would reach tools that warn of it.
      add({"-Xclang", "-mllvm", "-Xclang", kKeepDefaultChunkOpen});
    }
    if (links()) {
      add({"--offload-link"});
      add_link_options();
    }
    add({"--end-no-unused-arguments"});
  }

  // flang lacks most of clang's options for devices. fortran_jobs.cpp does the rest.
  void add_flang_options() {
    add({"-Qunused-arguments", "-fopenmp", "-fopenmp-version=52"});
    for (const Target& target : request_.targets) {
      add({target.vendor == Vendor::kHost ? "-fopenmp-targets=" + triple_of(Vendor::kHost)
                                          : "--offload-arch=" + target.architecture});
    }
    add_amd_options();
    if (!links()) {
      return;
    }
    add_link_options();
    add_for_linker(Vendor::kHost, files_ / "libompdevice-cpu.a");
    for (Vendor vendor : {Vendor::kNvidia, Vendor::kAmd}) {
      add({"-Xlinker", fmt::format("--device-compiler={}=-flto=full", triple_of(vendor))});
    }
    if (toolchain_.cuda) {
      const std::string toolkit = "--cuda-path=" + toolchain_.cuda->string();
      add({"-Xlinker", toolkit, "-Xlinker",
           fmt::format("--device-compiler={}={}", triple_of(Vendor::kNvidia), toolkit)});
    }
  }

  Status check_fortran() const {
    const bool gpu =
        request_.targets_vendor(Vendor::kNvidia) || request_.targets_vendor(Vendor::kAmd);
    if (toolchain_.clang_version != kNewClang || stock_) {
      return {GANTRY_ERROR_UNSUPPORTED, "Fortran needs flang 22 and Gantry's device runtime"};
    }
    if (request_.targets_vendor(Vendor::kIntel)) {
      return {GANTRY_ERROR_UNSUPPORTED, "flang cannot build for spirv64"};
    }
    if (gpu && request_.targets_vendor(Vendor::kHost)) {
      return {GANTRY_ERROR_UNSUPPORTED, "flang cannot build for host and for a GPU at once"};
    }
    return {};
  }

  Status check() const {
    if (request_.language == Language::kFortran) {
      GANTRY_TRY(check_fortran());
    }
    if (!old_clang_ && toolchain_.clang_version != kNewClang) {
      return error(GANTRY_ERROR_UNSUPPORTED, "{} is version {}; Gantry works with clang {} and {}",
                   toolchain_.clang.string(), toolchain_.clang_version, kOldClang, kNewClang);
    }
    bool nvidia = request_.targets_vendor(Vendor::kNvidia);
    if (stock_ && !old_clang_ && (nvidia || request_.targets_vendor(Vendor::kAmd))) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "only clang 19 comes with a stock device runtime; set GANTRY_CLANG=clang-19");
    }
    if (request_.ptx && old_clang_) {
      return error(GANTRY_ERROR_UNSUPPORTED, "--gantry-ptx needs clang 22");
    }
    if (nvidia && !request_.ptx && !toolchain_.cuda) {
      return error(GANTRY_ERROR_NOT_FOUND,
                   "NVIDIA targets need the CUDA toolkit; install it and set CUDA_PATH, or pass "
                   "--gantry-ptx to leave the last step to the driver");
    }
    return request_.targets_vendor(Vendor::kIntel) ? check_intel() : Status();
  }

  Status check_intel() const {
    if (old_clang_ || stock_) {
      return error(GANTRY_ERROR_UNSUPPORTED, "spirv64 needs clang 22 and Gantry's device runtime");
    }
    if (links() && !toolchain_.has_spirv_link) {
      return error(GANTRY_ERROR_NOT_FOUND,
                   "this Gantry was built without its spirv64 link step; install llvm-22-dev and "
                   "build it again");
    }
    return {};
  }

  // Every triple is named, with its own chips: beside the CPU's triple, a plain --offload-arch
  // would silently build everything for the CPU.
  void add_targets() {
    std::string triples;
    for (Vendor vendor : {Vendor::kNvidia, Vendor::kAmd, Vendor::kIntel, Vendor::kHost}) {
      if (request_.targets_vendor(vendor)) {
        triples += (triples.empty() ? "" : ",") + triple_of(vendor);
      }
    }
    if (!triples.empty()) {
      add({"-fopenmp-targets=" + triples});
    }
    for (const Target& target : request_.targets) {
      if (target.vendor == Vendor::kNvidia || target.vendor == Vendor::kAmd) {
        add_for_compiler(target.vendor, "--offload-arch=" + target.architecture);
      }
    }
    // The device runtime is fast only once it is inlined into the kernels.
    if (may_target(Vendor::kNvidia) || may_target(Vendor::kAmd) || may_target(Vendor::kIntel)) {
      add({"-foffload-lto"});
    }
  }

  void add_nvidia_options() {
    if (toolchain_.cuda) {
      add({"--cuda-path=" + toolchain_.cuda->string(), "-Wno-unknown-cuda-version"});
    } else if (may_target(Vendor::kNvidia)) {
      add_for_compiler(Vendor::kNvidia, "-nogpulib");
      add({"--cuda-feature=+ptx80"});
      command_.failure_notes.emplace_back(
          "NVIDIA's maths library (libdevice, which defines __nv_*) was not found; install the "
          "CUDA toolkit and set CUDA_PATH");
    }
  }

  void add_amd_options() {
    if (!may_target(Vendor::kAmd)) {
      return;
    }
    if (request_.language == Language::kFortran) {
      add(amd_defaults_for_flang(request_.targets, request_.passed_through));
    } else if (!old_clang_) {
      add(amd_defaults_for_clang(toolchain_, request_.passed_through));
    }
    if (request_.names_rocm) {
      return;
    }
    if (toolchain_.amd_math) {
      add({"--rocm-device-lib-path=" + toolchain_.amd_math->string()});
      return;
    }
    if (request_.language == Language::kFortran) {
      add({"-nogpulib"});
    } else {
      add_for_compiler(Vendor::kAmd, "-nogpulib");
    }
    command_.failure_notes.emplace_back(
        "AMD's maths library (ocml, which defines __ocml_*) was not found; install "
        "rocm-device-libs 6.2 or later, from ROCm or conda-forge, and set ROCM_PATH");
  }

  // Clang's optimiser is unsafe for this target until our link step has repaired the code.
  void add_intel_options() {
    if (old_clang_) {
      return;
    }
    if (may_target(Vendor::kIntel)) {
      add_for_compiler(Vendor::kIntel, "-nogpulib");
      add_for_compiler(Vendor::kIntel, "-Xclang=-disable-llvm-passes");
      // As text: a taskloop's call has operands of the wrong type, which bitcode cannot hold.
      if (std::ranges::none_of(request_.passed_through, stops_before_code)) {
        add_for_compiler(Vendor::kIntel, "-Xclang=-emit-llvm");
      }
    }
    if (links()) {
      use_our_link_step(Vendor::kIntel);
    }
  }

  // These do not depend on the targets: a link is often given only objects, and must serve
  // whichever device code they hold.
  void add_link_options() {
    add({"-L" + toolchain_.library_dir.string()});
    add({"-Xlinker", "-rpath", "-Xlinker", toolchain_.library_dir});
    if (old_clang_) {
      add_old_link_options();
    } else {
      add_new_link_options();
    }
  }

  // At least -O2: unless the runtime is inlined, every parallel region looks recursive, and the
  // kernel gets too small a stack. Functions compiled at -O0 stay unoptimised.
  std::string link_passes(const char* prepare) const {
    return fmt::format("{},{},lto<O{}>", prepare, kFirstPasses, std::max(request_.link_level, 2));
  }

  // clang 19 has one set of options for all devices.
  void add_old_link_options() {
    // Its AMDGPU link crashes below -O2, while ptxas refuses to optimise code with debug info.
    bool only_nvidia =
        request_.targets_vendor(Vendor::kNvidia) && !request_.targets_vendor(Vendor::kAmd);
    const bool may_be_low = request_.link_level < 2 || request_.action == Action::kPrintFlags;
    if (may_be_low && !only_nvidia) {
      add({"-Wl,--opt-level=O2"});
    }
    if (stock_) {
      // The folder exists only where libomp-19-dev had to be unpacked.
      add({"-L" + (files_ / "stock").string()});
      return;
    }
    add({"-L" + files_.string(), fmt::format("-Wl,--offload-opt={}", kKeepDefaultChunkOpen)});
    add({"-Xlinker", "--offload-opt=-passes=" + link_passes(kPrepareOld)});
    if (request_.targets_vendor(Vendor::kNvidia)) {
      add({fmt::format("-Wl,--offload-opt={}", kUnrollNoFurther)});
    }
  }

  void add_new_link_options() {
    add({"-L" + files_.string()});
    add_for_linker(Vendor::kNvidia, fmt::format("--plugin-opt={}", kUnrollNoFurther));
    for (Vendor vendor : {Vendor::kNvidia, Vendor::kAmd}) {
      add_for_linker(vendor, fmt::format("--plugin-opt={}", kKeepDefaultChunkOpen));
      add_for_linker(vendor, "-L" + (files_ / triple_of(vendor)).string());
      add_for_linker(vendor, "-lompdevice");
      add_for_linker(vendor, "--lto-newpm-passes=" + link_passes(kPrepare));
    }
    if (request_.ptx) {
      add_for_linker(Vendor::kNvidia, "--lto-emit-asm");
      if (!toolchain_.cuda) {
        add_for_linker(Vendor::kNvidia, "--plugin-opt=-mattr=+ptx80");
      }
    } else if (toolchain_.nvlink_wrapper) {
      use_our_link_step(Vendor::kNvidia);
      add_for_linker(Vendor::kNvidia, fmt::format("{}{}", kNvlinkWrapperOption,
                                                  toolchain_.nvlink_wrapper->string()));
    }
  }

  void add_libraries() {
    add({"-lomptarget"});
    if (old_clang_) {
      add({"-lomptarget.devicertl"});
    }
  }

  const Request& request_;
  const Toolchain& toolchain_;
  const bool old_clang_;
  const bool stock_;
  const std::filesystem::path files_;  // ours for this version of clang
  Command command_;
};

}  // namespace

Result<Command> build_command(const Request& request, const Toolchain& toolchain) {
  return CommandBuilder(request, toolchain).build();
}

}  // namespace gantry::cc
