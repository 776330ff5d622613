#include "compiler/driver/command.h"

#include <algorithm>

#include "compiler/driver/amd_defaults.h"
#include "compiler/driver/fortran_jobs.h"
#include "compiler/driver/linker_wrapper.h"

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
        clang_links_(stock_ && toolchain.has(kStockRuntime)),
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

  bool may_target_intel() const {
    return toolchain_.has(kSpirv) && may_target(Vendor::kIntel) && !is_configuration();
  }

  void add(const Arguments& arguments) {
    command_.arguments.insert(command_.arguments.end(), arguments.begin(), arguments.end());
  }

  void add_for_compiler(Vendor vendor, const std::string& option) {
    add({"-Xopenmp-target=" + triple_of(vendor), option});
  }

  void add_for_wrapper(const std::string& option) { add({"-Xlinker", option}); }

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
    if (!clang_links_) {
      add_front_end_options();
    }
    if (toolchain_.has_plugin) {
      add({"-fplugin=" + toolchain_.plugin().string()});
    }
    add_host_passes();
    if (stock_) {
      add({"-fplugin-arg-gantry-stock"});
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
    bool has_chip = false;
    for (const Target& target : request_.targets) {
      if (target.vendor == Vendor::kNvidia || target.vendor == Vendor::kAmd) {
        add({"--offload-arch=" + target.architecture});
        has_chip = true;
      }
    }
    // Flang plans the jobs that go round a device's only if it is given one.
    if (!has_chip && !request_.targets.empty()) {
      add({"-fopenmp-targets=" + triple_of(Vendor::kHost)});
    }
    add_amd_options();
    add_host_passes();
    if (!links()) {
      return;
    }
    add_link_options();
    add_host_end_of_output();
    if (toolchain_.cuda) {
      add_for_wrapper("--cuda-path=" + toolchain_.cuda->string());
    }
  }

  // Only a kernel that gantry-link has examined can be left running.
  void add_host_passes() {
    if (toolchain_.has_plugin && !stock_) {
      add({"-fpass-plugin=" + toolchain_.host_passes().string()});
    }
  }

  // That object runs kernels' output statements, and has to see the program's own begin and end.
  void add_host_end_of_output() {
    add_for_wrapper(files_ / "fortran_host.o");
    for (const char* routine :
         {"BeginExternalListOutput", "BeginExternalFormattedOutput", "EndIoStatement"}) {
      add_for_wrapper(fmt::format("--wrap=_FortranAio{}", routine));
    }
  }

  Status check_fortran() const {
    if (!toolchain_.has(kFortran) || stock_) {
      return error(GANTRY_ERROR_UNSUPPORTED, "Fortran needs flang {} and Gantry's device runtime",
                   versions_with(kFortran));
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
    if (request_.language != Language::kFortran && request_.has_input && !is_configuration()) {
      GANTRY_TRY(check_plugin(toolchain_));
    }
    return links() && !clang_links_ ? check_gantry_link(toolchain_) : Status();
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
    if (!clang_links_ || may_target(Vendor::kNvidia) || may_target(Vendor::kAmd)) {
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

  // gantry-link fixes what the front end gets wrong, which it can do only before any optimisation.
  void add_front_end_options() {
    for (Vendor vendor : kVendors) {
      if (vendor == Vendor::kIntel ? may_target_intel() : may_target(vendor)) {
        add_for_compiler(vendor, "-Xclang=-disable-llvm-passes");
      }
    }
    // Clang makes this warning an error for want of the __atomic_ calls, which our runtime has.
    if (may_target(Vendor::kAmd)) {
      add_for_compiler(Vendor::kAmd, "-Wno-atomic-alignment");
    }
    // The linker wrapper would make an image for each label.
    if (may_target(Vendor::kHost) && !toolchain_.has(kNamesCpuGeneric)) {
      add_for_compiler(Vendor::kHost, "--offload-arch=generic");
    }
  }

  void add_intel_options() {
    if (!may_target_intel()) {
      return;
    }
    add_for_compiler(Vendor::kIntel, "-nogpulib");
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
    if (clang_links_) {
      add_options_for_clangs_link();
    } else {
      add_gantry_link_options();
    }
  }

  void add_gantry_link_options() {
    add({"-L" + files_.string(), "-B" + toolchain_.linker_wrapper().parent_path().string()});
    // At least -O2: unless the runtime is inlined, every parallel region looks recursive, and the
    // kernel gets too small a stack. Functions compiled at -O0 stay unoptimised.
    add_for_wrapper(fmt::format("{}{}", kWrapperLevel, std::max(request_.link_level, 2)));
    if (toolchain_.clang_version == kLlvmVersion && !toolchain_.llvm_tools.empty()) {
      add_for_wrapper(fmt::format("{}{}", kWrapperTools, toolchain_.llvm_tools.string()));
    }
    // Otherwise an archive's kernels are lost where no object has device code. Only clang 22 asks
    // for that by itself, and only for chips.
    for (const Target& target : request_.targets) {
      const bool is_chip = target.vendor == Vendor::kNvidia || target.vendor == Vendor::kAmd;
      add_for_wrapper("--should-extract=" + (is_chip ? target.architecture : "generic"));
    }
    if (request_.ptx) {
      const std::string for_nvidia = "-Xoffload-linker-" + triple_of(Vendor::kNvidia);
      add({for_nvidia, "--emit-asm"});
      if (!toolchain_.cuda) {
        add({for_nvidia, "-mllvm=-mattr=+ptx80"});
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
    // The folder exists only where this clang's libomp-dev had to be unpacked.
    add({"-L" + (files_ / "stock").string()});
  }

  void add_libraries() {
    add({"-lomptarget"});
    if (clang_links_) {
      add({"-lomptarget.devicertl"});
    }
  }

  const Request& request_;
  const Toolchain& toolchain_;
  const bool stock_;
  const bool clang_links_;             // the device code, by itself and with no pass of ours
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
