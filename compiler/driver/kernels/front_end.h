// How clang reads CUDA and HIP for each device, in run-time compilation and in gantry-hipcc.
//
// Clang has no such front end for Intel's GPUs or the CPU. Their code is read as NVIDIA's, and
// gantry-link converts it.
#pragma once

#include <array>

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// nvcc's --use_fast_math. Unlike -ffast-math, it keeps infinities, NaNs and the order of sums.
inline constexpr std::array kFastMaths = {"-fapprox-func", "-freciprocal-math",
                                          "-fgpu-approx-transcendentals",
                                          "-fgpu-flush-denormals-to-zero"};

// With a clang that can compile kernels, and gantry-link. Otherwise GANTRY_ERROR_UNAVAILABLE.
Result<Toolchain> find_kernel_toolchain(const Request& request = {});

// The folder of compiler/language/.
std::filesystem::path language_folder(const Toolchain& toolchain);

// Run-time compilation reads a source as CUDA wherever it can. gantry-hipcc reads every pass as
// HIP, so that the devices and the host agree on mangled names and on the numbers of lambdas.
enum class KernelLanguage { kCudaIfPossible, kHip };

// The options that make clang write unoptimised bitcode for the target. They follow the user's,
// which are `given`.
Arguments device_pass_options(const Toolchain& toolchain, const Target& target,
                              KernelLanguage language, const Arguments& given, bool line_tables);
// Those for the host's pass of gantry-hipcc.
Arguments host_pass_options();
// Those that every pass takes before the user's.
Arguments default_pass_options();

// Clang's count of its errors would name an NVIDIA chip even for the CPU.
std::string without_summary(std::string diagnostics);

}  // namespace gantry::cc
