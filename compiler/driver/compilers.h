// The versions of clang that Gantry drives. All that the driver knows of a version is in its row.
//
// cmake/GantryCompilers.cmake reads the rows from this file.
#pragma once

#include <string>

namespace gantry::cc {

// Who links, optimises and emits device code.
enum class DeviceLink {
  kGantryLink,
  // Clang's linker wrapper runs LLVM itself, and starts no device linker that ours could replace.
  // It is given the rows of the pipeline that are marked kOpenMpInClang.
  kInsideClang,
};

enum Feature : unsigned {
  kStockRuntime = 1,       // it comes with LLVM's own device runtime
  kPtx = 2,                // --gantry-ptx
  kSpirv = 4,              // --offload-arch=spirv64
  kFortran = 8,            // flang of the same version
  kRunTimeCompiling = 16,  // gantry-rtc
  kAmdDefaults = 32,       // it needs those of amd_defaults.h
};

struct Compiler {
  int version;
  DeviceLink device_link;
  unsigned features;

  bool has(unsigned wanted) const { return (features & wanted) == wanted; }
};

// The first that is installed, and has the features that a command needs, is the default.
// gantry-link is built on the first row's LLVM, so that row is the newest that uses it.
constexpr Compiler kCompilers[] = {
    {22, DeviceLink::kGantryLink, kPtx | kSpirv | kFortran | kRunTimeCompiling | kAmdDefaults},
    {19, DeviceLink::kInsideClang, kStockRuntime},
};

// Null if the version has no row.
const Compiler* find_compiler(int version);

// For messages, as in "22 or 19".
std::string versions_with(unsigned features);

}  // namespace gantry::cc
