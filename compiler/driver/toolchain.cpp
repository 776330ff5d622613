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

std::optional<fs::path> first_holding(const std::vector<fs::path>& folders, const char* file) {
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
  Arguments names = {"clang-22", "clang-19"};
  if (fortran) {
    names = {"flang-22"};
  } else if (request.device_runtime == DeviceRuntime::kStock) {
    names = {"clang-19"};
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

Result<Toolchain> find_toolchain(const Request& request) {
  Toolchain toolchain;
  GANTRY_ASSIGN(toolchain.clang, find_clang(request));
  GANTRY_ASSIGN(toolchain.clang_version, major_version(toolchain.clang));
  toolchain.library_dir = own_library_dir();
  toolchain.cuda = find_cuda(request);
  toolchain.amd_math = find_amd_math(toolchain.library_dir);
  toolchain.has_spirv_link =
      first_holding({toolchain.library_dir}, "gantry/clang-22/spirv64-intel/spirv-link")
          .has_value();
  const fs::path wrapper = "clang-nvlink-wrapper";
  if (find_program(toolchain.library_dir / "gantry/clang-22/nvptx64-nvidia-cuda" / wrapper)) {
    toolchain.nvlink_wrapper = find_program(resolved(toolchain.clang).parent_path() / wrapper);
  }
  return toolchain;
}

std::vector<Target> native_targets(const Toolchain& toolchain) {
  std::vector<Target> targets;
  for (const char* tool : {"amdgpu-arch", "nvptx-arch"}) {
    Result<std::string> names = output_of({resolved(toolchain.clang).parent_path() / tool});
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
