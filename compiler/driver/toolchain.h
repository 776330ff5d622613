// What this machine has to build with: the compiler, Gantry's own files and the vendors' libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "compiler/driver/compilers.h"
#include "compiler/driver/request.h"
#include "support/status.h"

namespace gantry::cc {

constexpr std::string_view kLinkerWrapper = "clang-linker-wrapper";

struct Toolchain {
  std::filesystem::path clang;  // or flang, for Fortran
  int clang_version = 0;
  std::filesystem::path library_dir;              // holds libomptarget.so and gantry/
  std::optional<std::filesystem::path> cuda;      // a toolkit, with ptxas and libdevice
  std::optional<std::filesystem::path> amd_math;  // the folder of ocml.bc
  bool has_gantry_link = true;                    // it is built only where LLVM's headers are
  std::filesystem::path llvm_tools;               // the folder that clang really lies in
  bool has_plugin = true;  // for this version; it is built only where that clang's headers are

  // Whether the version has a row in the table of compilers, with these features.
  bool has(unsigned features) const;
  // Gantry's folder for this version of clang.
  std::filesystem::path files() const;
  std::filesystem::path plugin() const;
  std::filesystem::path flang_plugin() const;
  std::filesystem::path host_passes() const;  // built wherever `plugin` is

  // The rest is the same for every version.
  std::filesystem::path gantry_link() const;
  // gantry-cc, under the name that clang starts for a link.
  std::filesystem::path linker_wrapper() const;
  // Holds gantry-link under the name of the vendor's linker.
  std::filesystem::path linker_folder(Vendor vendor) const;
  // That of a GPU. The CPU device has libomp.
  std::filesystem::path device_runtime(Vendor vendor) const;
};

// Fails, and says what to install, if this Gantry was built without gantry-link.
Status check_gantry_link(const Toolchain& toolchain);
// The same for the plugin of this version of clang.
Status check_plugin(const Toolchain& toolchain);
Status check_flang_plugin(const Toolchain& toolchain);

// Reads GANTRY_CLANG, GANTRY_FLANG, CUDA_PATH, CUDA_HOME, ROCM_PATH and PATH.
Result<Toolchain> find_toolchain(const Request& request);

// The folder of the linker wrapper of kLlvmVersion. It reads PATH.
Result<std::filesystem::path> find_llvm_tools();

// This machine's GPUs, or the CPU if it has none.
std::vector<Target> native_targets(const Toolchain& toolchain);

}  // namespace gantry::cc
