// What this machine has to build with: the compiler, Gantry's own files and the vendors' libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "compiler/driver/request.h"
#include "support/status.h"

namespace gantry::cc {

struct Toolchain {
  std::filesystem::path clang;  // or flang, for Fortran
  int clang_version = 0;
  std::filesystem::path library_dir;              // holds libomptarget.so and gantry/
  std::optional<std::filesystem::path> cuda;      // a toolkit, with ptxas and libdevice
  std::optional<std::filesystem::path> amd_math;  // the folder of ocml.bc
  bool has_spirv_link = true;                     // it is built only where LLVM's headers are
  // clang's own link step for NVIDIA, if both it and ours are there.
  std::optional<std::filesystem::path> nvlink_wrapper;
};

// Reads GANTRY_CLANG, GANTRY_FLANG, CUDA_PATH, CUDA_HOME, ROCM_PATH and PATH.
Result<Toolchain> find_toolchain(const Request& request);

// This machine's GPUs, or the CPU if it has none.
std::vector<Target> native_targets(const Toolchain& toolchain);

}  // namespace gantry::cc
