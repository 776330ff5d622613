// The versions of clang that Gantry drives. All that the driver knows of a version is in its row.
//
// cmake/GantryCompilers.cmake reads the rows from this file.
#pragma once

#include <string>

namespace gantry::cc {

enum Feature : unsigned {
  kStockRuntime = 1,       // it comes with LLVM's own device runtime, which only it can link
  kPtx = 2,                // --gantry-ptx
  kSpirv = 4,              // --offload-arch=spirv64
  kFortran = 8,            // flang of the same version
  kRunTimeCompiling = 16,  // gantry-rtc
  kAmdDefaults = 32,       // it needs those of amd_defaults.h
  kNamesCpuGeneric = 64,   // it labels the CPU device's code as the first row's wrapper expects
};

struct Compiler {
  int version;
  unsigned features;

  bool has(unsigned wanted) const { return (features & wanted) == wanted; }
};

// The first that is installed, and has the features that a command needs, is the default.
constexpr Compiler kCompilers[] = {
    {22, kPtx | kSpirv | kFortran | kRunTimeCompiling | kAmdDefaults | kNamesCpuGeneric},
    {19, kStockRuntime},
};

// gantry-link and the device runtime are built on this version, and its linker wrapper serves every
// link. The other rows are only front ends, and must be older, so that it can read their bitcode.
constexpr int kLlvmVersion = kCompilers[0].version;

// Null if the version has no row.
const Compiler* find_compiler(int version);

// For messages, as in "22 or 19".
std::string versions_with(unsigned features);

}  // namespace gantry::cc
