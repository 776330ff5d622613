// Turns the arguments that any clang or flang gives its linker wrapper into a command for that of
// kLlvmVersion, with gantry-link as each device's linker. It touches neither files nor the
// environment.
#pragma once

#include "compiler/driver/toolchain.h"

namespace gantry::cc {

// gantry-cc's own options among those arguments. A value is joined to each.
constexpr std::string_view kWrapperLevel = "--gantry-level=";
constexpr std::string_view kWrapperTools = "--gantry-tools=";

struct WrappedLink {
  std::string level = "2";           // of the pipeline
  std::filesystem::path llvm_tools;  // the folder of LLVM's wrapper, if the arguments name it
  Arguments arguments;               // as that wrapper takes them
};

WrappedLink read_wrapped_link(const Arguments& given);

Arguments wrapper_command(const WrappedLink& link, const std::filesystem::path& library_dir);

}  // namespace gantry::cc
