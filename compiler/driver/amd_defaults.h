// What clang 22 and flang 22 are told, unasked, about code for AMD GPUs. Clang 19 needs nothing.
//
// The options go before the user's own, which are `given`.
#pragma once

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

// It holds the defaults and their reasons, for plain clang too.
std::filesystem::path amd_defaults_file(const Toolchain& toolchain);

Arguments amd_defaults_for_clang(const Toolchain& toolchain, const Arguments& given);
Arguments amd_defaults_for_flang(std::span<const Target> targets, const Arguments& given);

}  // namespace gantry::cc
