// The columns of pipeline.h. They stand apart, so that a change to the table rebuilds little.
#pragma once

#include <string_view>

namespace gantry::passes {

// The kinds of code. Each is a bit, so that a row can name several.
enum Source : unsigned {
  // One file from flang's front end, on its way to flang's optimiser.
  kFortranFile = 1,
  // The OpenMP code of a whole program or library, in C, C++ and Fortran.
  kOpenMp = 2,
  // CUDA or HIP source, from gantry-hipcc or run-time compilation.
  kKernels = 4,
};

// The kinds of device. kHost is the CPU device.
enum Vendor : unsigned { kNvidia = 1, kAmd = 2, kIntel = 4, kHost = 8 };

struct Row {
  std::string_view name;
  unsigned sources;
  unsigned vendors;
  // LLVM's passes, as `opt -passes=` takes them, with {} for the level of optimisation. Without
  // them the row is a pass of ours, which a file of this library registers under `name`.
  std::string_view llvm = {};

  constexpr bool applies(Source source, Vendor vendor) const {
    return (sources & source) != 0 && (vendors & vendor) != 0;
  }
};

}  // namespace gantry::passes
