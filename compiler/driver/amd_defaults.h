// The default options for AMD GPUs, for a compiler that has kAmdDefaults in its row.
//
// The options go before the user's own, which are `given`.
#pragma once

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

// Clang reads a configuration file before its command line, so the user's options win wherever
// they stand.
std::filesystem::path amd_defaults_file(const Toolchain& toolchain);
std::string amd_defaults_text();

Arguments amd_defaults_for_clang(const Toolchain& toolchain, const Arguments& given);
Arguments amd_defaults_for_flang(std::span<const Target> targets, const Arguments& given);

}  // namespace gantry::cc
