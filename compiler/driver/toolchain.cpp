#include "compiler/driver/toolchain.h"

#include <charconv>
#include <sstream>

#include "support/system/process.h"

namespace gantry::cc {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') {
    return std::nullopt;
  }
  return value;
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

std::optional<fs::path> first_holding(const std::vector<fs::path>& folders, std::string_view file) {
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::exists(folder / file, ignored)) {
      return folder;
    }
  }
  return std::nullopt;
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Starting clang costs as much as a small compilation, so a name such as clang-22 is believed.
Result<int> major_version(const fs::path& clang) {
  std::string name = clang.filename();
  if (int version = leading_number(name.substr(name.rfind('-') + 1)); version != 0) {
    return version;
  }
  GANTRY_ASSIGN(std::string text, output_of({clang, "-dumpversion"}));
  return leading_number(text);
}

Result<fs::path> find_clang(const Request& request) {
  const bool fortran = request.language == Language::kFortran;
  const char* variable = fortran ? "GANTRY_FLANG" : "GANTRY_CLANG";
  if (std::optional<std::string> name = environment(variable)) {
    if (std::optional<fs::path> path = find_program(*name)) {
      return *path;
    }
    return error(GANTRY_ERROR_NOT_FOUND, "{} names '{}', which is not a program", variable, *name);
  }
  const unsigned stock = request.device_runtime == DeviceRuntime::kStock ? kStockRuntime : 0U;
  Arguments names;
  for (const Compiler& compiler : kCompilers) {
    if (compiler.has(fortran ? kFortran : stock)) {
      names.push_back(fmt::format("{}-{}", fortran ? "flang" : "clang", compiler.version));
    }
  }
  for (const std::string& name : names) {
    if (std::optional<fs::path> path = find_program(name)) {
      return *path;
    }
  }
  return error(GANTRY_ERROR_NOT_FOUND,
               "{} is not on PATH; install it, or name another compiler in {}", names.front(),
               variable);
}

std::optional<fs::path> find_cuda(const Request& request) {
  if (request.cuda_path) {
    return *request.cuda_path;
  }
  std::vector<fs::path> folders;
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) {
    if (std::optional<std::string> folder = environment(name)) {
      folders.emplace_back(*folder);
    }
  }
  if (std::optional<fs::path> ptxas = find_program("ptxas")) {
    folders.push_back(resolved(*ptxas).parent_path().parent_path());
  }
  folders.insert(folders.end(), {"/usr/local/cuda", "/usr/lib/cuda"});
  return first_holding(folders, "nvvm/libdevice/libdevice.10.bc");
}

std::optional<fs::path> find_amd_math(const fs::path& library_dir) {
  std::vector<fs::path> folders;
  if (std::optional<std::string> rocm = environment("ROCM_PATH")) {
    folders.push_back(fs::path(*rocm) / "amdgcn/bitcode");
    folders.push_back(fs::path(*rocm) / "lib/amdgcn/bitcode");
  }
  folders.push_back(library_dir / "gantry/amdgcn-bitcode");
  folders.emplace_back("/opt/rocm/amdgcn/bitcode");
  // Releases without this file are too old for clang 22.
  return first_holding(folders, "oclc_abi_version_600.bc");
}

}  // namespace

bool Toolchain::has(unsigned features) const {
  const Compiler* compiler = find_compiler(clang_version);
  return compiler != nullptr && compiler->has(features);
}

fs::path Toolchain::files() const {
  return library_dir / fmt::format("gantry/clang-{}", clang_version);
}

fs::path Toolchain::flang_plugin() const {
  return files() / "flang-plugin.so";
}

fs::path Toolchain::host_passes() const {
  return files() / "host-passes.so";
}

fs::path Toolchain::plugin() const {
  return files() / "plugin.so";
}

fs::path Toolchain::gantry_link() const {
  return library_dir.parent_path() / "bin/gantry-link";
}

fs::path Toolchain::linker_wrapper() const {
  return library_dir / "gantry/link" / kLinkerWrapper;
}

fs::path Toolchain::linker_folder(Vendor vendor) const {
  return library_dir / fmt::format("gantry/clang-{}", kLlvmVersion) / triple_of(vendor);
}

fs::path Toolchain::device_runtime(Vendor vendor) const {
  return linker_folder(vendor) / (vendor == Vendor::kIntel ? "runtime.bc" : "libompdevice.a");
}

Status check_gantry_link(const Toolchain& toolchain) {
  if (toolchain.has_gantry_link) {
    return {};
  }
  return error(GANTRY_ERROR_UNAVAILABLE,
               "this Gantry was built without gantry-link; install llvm-{}-dev and build it again",
               kLlvmVersion);
}

Status check_plugin(const Toolchain& toolchain) {
  if (toolchain.has_plugin) {
    return {};
  }
  return error(GANTRY_ERROR_UNAVAILABLE,
               "this Gantry was built without its plugin for clang {0}; install libclang-{0}-dev "
               "and llvm-{0}-dev, and build it again",
               toolchain.clang_version);
}

Status check_flang_plugin(const Toolchain& toolchain) {
  if (std::error_code ignored; fs::exists(toolchain.flang_plugin(), ignored)) {
    return {};
  }
  return error(GANTRY_ERROR_UNAVAILABLE,
               "this Gantry was built without its plugin for flang {0}; install libflang-{0}-dev "
               "and libmlir-{0}-dev, and build it again",
               toolchain.clang_version);
}

Result<Toolchain> find_toolchain(const Request& request) {
  Toolchain toolchain;
  GANTRY_ASSIGN(toolchain.clang, find_clang(request));
  GANTRY_ASSIGN(toolchain.clang_version, major_version(toolchain.clang));
  toolchain.library_dir = own_library_dir();
  toolchain.cuda = find_cuda(request);
  toolchain.amd_math = find_amd_math(toolchain.library_dir);
  toolchain.has_gantry_link = find_program(toolchain.gantry_link()).has_value();
  toolchain.llvm_tools = resolved(toolchain.clang).parent_path();
  std::error_code ignored;
  toolchain.has_plugin = fs::exists(toolchain.plugin(), ignored);
  return toolchain;
}

Result<fs::path> find_llvm_tools() {
  std::vector<fs::path> folders;
  for (std::string_view tool : {kLinkerWrapper, std::string_view("clang")}) {
    if (std::optional<fs::path> path = find_program(fmt::format("{}-{}", tool, kLlvmVersion))) {
      folders.push_back(resolved(*path).parent_path());
    }
  }
  folders.emplace_back(fmt::format("/usr/lib/llvm-{}/bin", kLlvmVersion));
  if (std::optional<fs::path> folder = first_holding(folders, kLinkerWrapper)) {
    return *folder;
  }
  return error(GANTRY_ERROR_NOT_FOUND,
               "every link needs the {0} of LLVM {1}; install clang-tools-{1}, and put clang-{1} "
               "on PATH",
               kLinkerWrapper, kLlvmVersion);
}

std::vector<Target> native_targets(const Toolchain& toolchain) {
  std::vector<Target> targets;
  for (const char* tool : {"amdgpu-arch", "nvptx-arch"}) {
    Result<std::string> names = output_of({toolchain.llvm_tools / tool});
    std::istringstream lines(names.ok() ? *names : "");
    for (std::string name; lines >> name;) {
      if (Result<Target> target = parse_target(name); target.ok()) {
        targets.push_back(*target);
      }
    }
  }
  if (targets.empty()) {
    targets.push_back({Vendor::kHost, "host"});
  }
  return targets;
}

}  // namespace gantry::cc
