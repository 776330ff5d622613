#include "compiler/driver/command.h"

#include <algorithm>

#include "compiler/driver/amd_defaults.h"
#include "compiler/driver/fortran_jobs.h"
#include "compiler/passes/pipeline.h"
#include "support/text.h"

namespace gantry::cc {
namespace {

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
        stock_(request.device_runtime == DeviceRuntime::kStock),
        files_(toolchain.files()) {}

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
    if (links() && !is_configuration()) {
      add_libraries();
    }
    return std::move(command_);
  }

 private:
  bool links() const { return request_.links && request_.has_input; }
  bool is_configuration() const { return request_.action == Action::kWriteConfiguration; }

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

  void add_for_link_driver(Vendor vendor, const std::string& option) {
    add({"-Xlinker", fmt::format("--device-compiler={}={}", triple_of(vendor), option)});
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
      add({"-Xclang", "-mllvm", "-Xclang", std::string(passes::kKeepDefaultChunkOpen)});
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
      add_for_link_driver(vendor, "-flto=full");
    }
    if (toolchain_.cuda) {
      const std::string toolkit = "--cuda-path=" + toolchain_.cuda->string();
      add({"-Xlinker", toolkit});
      add_for_link_driver(Vendor::kNvidia, toolkit);
    }
  }

  Status check_fortran() const {
    const bool gpu =
        request_.targets_vendor(Vendor::kNvidia) || request_.targets_vendor(Vendor::kAmd);
    if (!toolchain_.has(kFortran) || stock_) {
      return error(GANTRY_ERROR_UNSUPPORTED, "Fortran needs flang {} and Gantry's device runtime",
                   versions_with(kFortran));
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
    bool nvidia = request_.targets_vendor(Vendor::kNvidia);
    if (stock_ && !toolchain_.has(kStockRuntime) &&
        (nvidia || request_.targets_vendor(Vendor::kAmd))) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "only clang {0} comes with a stock device runtime; set GANTRY_CLANG=clang-{0}",
                   versions_with(kStockRuntime));
    }
    if (request_.ptx && !toolchain_.has(kPtx)) {
      return error(GANTRY_ERROR_UNSUPPORTED, "--gantry-ptx needs clang {}", versions_with(kPtx));
    }
    if (nvidia && !request_.ptx && !toolchain_.cuda) {
      return error(GANTRY_ERROR_NOT_FOUND,
                   "NVIDIA targets need the CUDA toolkit; install it and set CUDA_PATH, or pass "
                   "--gantry-ptx to leave the last step to the driver");
    }
    if (request_.targets_vendor(Vendor::kIntel) && (!toolchain_.has(kSpirv) || stock_)) {
      return error(GANTRY_ERROR_UNSUPPORTED, "spirv64 needs clang {} and Gantry's device runtime",
                   versions_with(kSpirv));
    }
    return links() && toolchain_.uses_gantry_link() ? check_gantry_link(toolchain_) : Status();
  }

  // Every triple is named, with its own chips: beside the CPU's triple, a plain --offload-arch
  // would silently build everything for the CPU.
  void add_targets() {
    std::string triples;
    for (Vendor vendor : kVendors) {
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
    // Device code stays IR until the link: gantry-link takes that, and a GPU's device runtime is
    // fast only once it is inlined into the kernels.
    if (toolchain_.uses_gantry_link() || may_target(Vendor::kNvidia) || may_target(Vendor::kAmd)) {
      add({"-foffload-lto"});
    }
  }

  void add_nvidia_options() {
    if (toolchain_.cuda) {
      add({"--cuda-path=" + toolchain_.cuda->string(), "-Wno-unknown-cuda-version"});
    } else if (is_configuration()) {
      add({"-Wno-unknown-cuda-version"});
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
    } else if (toolchain_.has(kAmdDefaults)) {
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

  // Clang's optimiser is unsafe for this target until gantry-link has fixed the code.
  void add_intel_options() {
    if (!toolchain_.has(kSpirv) || !may_target(Vendor::kIntel) || is_configuration()) {
      return;
    }
    add_for_compiler(Vendor::kIntel, "-nogpulib");
    add_for_compiler(Vendor::kIntel, "-Xclang=-disable-llvm-passes");
    // The IR goes as text: a taskloop's call has operands of the wrong type, which bitcode cannot
    // hold.
    if (std::ranges::none_of(request_.passed_through, stops_before_code)) {
      add_for_compiler(Vendor::kIntel, "-Xclang=-emit-llvm");
    }
  }

  // These do not depend on the targets: a link is often given only objects, and must serve
  // whichever device code they hold.
  void add_link_options() {
    add({"-L" + toolchain_.library_dir.string()});
    add({"-Xlinker", "-rpath", "-Xlinker", toolchain_.library_dir});
    if (toolchain_.uses_gantry_link()) {
      add_gantry_link_options();
    } else {
      add_options_for_clangs_link();
    }
  }

  // At least -O2: unless the runtime is inlined, every parallel region looks recursive, and the
  // kernel gets too small a stack. Functions compiled at -O0 stay unoptimised.
  int pipeline_level() const { return std::max(request_.link_level, 2); }

  // Clang finds gantry-link in each target's folder, under the name of that target's linker.
  void add_gantry_link_options() {
    add({"-L" + files_.string()});
    for (Vendor vendor : kVendors) {
      add_for_link_driver(vendor, "-B" + (files_ / triple_of(vendor)).string());
      add_for_linker(vendor, fmt::format("--level={}", pipeline_level()));
      if (vendor != Vendor::kHost) {
        add_for_linker(vendor, "--runtime=" + toolchain_.device_runtime(vendor).string());
      }
      if (!toolchain_.llvm_tools.empty()) {
        add_for_linker(vendor, "--tools=" + toolchain_.llvm_tools.string());
      }
    }
    if (request_.ptx) {
      add_for_linker(Vendor::kNvidia, "--emit-asm");
      if (!toolchain_.cuda) {
        add_for_linker(Vendor::kNvidia, "-mllvm=-mattr=+ptx80");
      }
    }
  }

  // Such a clang has one set of options for all devices.
  void add_options_for_clangs_link() {
    // Its AMDGPU link crashes below -O2, while ptxas refuses to optimise code with debug info.
    const bool nvidia = request_.targets_vendor(Vendor::kNvidia);
    const bool may_be_low = request_.link_level < 2 || request_.action != Action::kCompile;
    if (may_be_low && (!nvidia || request_.targets_vendor(Vendor::kAmd))) {
      add({"-Wl,--opt-level=O2"});
    }
    if (stock_) {
      // The folder exists only where this clang's libomp-dev had to be unpacked.
      add({"-L" + (files_ / "stock").string()});
      return;
    }
    add({"-L" + files_.string()});
    const Vendor vendor = nvidia ? Vendor::kNvidia : Vendor::kAmd;
    for (const passes::Row& option : passes::kLlvmOptions) {
      if (option.applies(passes::kOpenMpInClang, vendor)) {
        add({fmt::format("-Wl,--offload-opt={}", option.name)});
      }
    }
    Arguments pipeline;
    for (const passes::Row& row : passes::kPipeline) {
      if (row.applies(passes::kOpenMpInClang, vendor)) {
        pipeline.push_back(fmt::format(fmt::runtime(row.llvm), pipeline_level()));
      }
    }
    add({"-Xlinker", "--offload-opt=-passes=" + join(pipeline, ",")});
  }

  void add_libraries() {
    add({"-lomptarget"});
    if (!toolchain_.uses_gantry_link()) {
      add({"-lomptarget.devicertl"});
    }
  }

  const Request& request_;
  const Toolchain& toolchain_;
  const bool stock_;
  const std::filesystem::path files_;  // ours for this version of clang
  Command command_;
};

}  // namespace

Result<Command> build_command(const Request& request, const Toolchain& toolchain) {
  if (find_compiler(toolchain.clang_version) == nullptr) {
    const bool is_flang = request.language == Language::kFortran;
    return error(GANTRY_ERROR_UNSUPPORTED, "{} is version {}; Gantry works with {} {}",
                 toolchain.clang.string(), toolchain.clang_version, is_flang ? "flang" : "clang",
                 versions_with(is_flang ? kFortran : 0U));
  }
  return CommandBuilder(request, toolchain).build();
}

Result<std::string> configuration_file(const Compiler& compiler) {
  const Request request = {.action = Action::kWriteConfiguration,
                           .names_triples = true,
                           .has_input = true,
                           .link_level = 3};
  // Clang puts the file's own folder for <CFGDIR>, so the prefix can be moved.
  const Toolchain toolchain = {.clang_version = compiler.version,
                               .library_dir = "<CFGDIR>/../../lib",
                               .amd_math = "<CFGDIR>/amdgcn-bitcode"};
  GANTRY_ASSIGN(const Command command, build_command(request, toolchain));
  std::string text = fmt::format(
      "# Gantry for plain clang: clang-{} --config=THIS_FILE --offload-arch=sm_90 program.c\n",
      compiler.version);
  for (const std::string& option : std::span(command.arguments).subspan(1)) {
    // One such file names another relative to itself.
    const bool includes = option.starts_with("--config=");
    text += quote_argument(includes ? "@" + option.substr(option.rfind('/') + 1) : option) + "\n";
  }
  return text;
}

}  // namespace gantry::cc
