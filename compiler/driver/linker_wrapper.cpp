#include "compiler/driver/linker_wrapper.h"

namespace gantry::cc {
namespace {

// LLVM's wrapper links each device by running clang again, which runs the device's linker.
std::string for_driver(Vendor vendor, std::string_view option) {
  return fmt::format("--device-compiler={}={}", triple_of(vendor), option);
}

std::string for_linker(Vendor vendor, std::string_view option) {
  return fmt::format("--device-linker={}={}", triple_of(vendor), option);
}

// Clang 19's wrapper compiled device code by itself, and had options of its own for that.
Arguments translate(const std::string& argument) {
  const std::string value = argument.substr(argument.find('=') + 1);
  if (argument.starts_with("--opt-level=")) {
    return {"--device-compiler=-" + value};
  }
  if (argument == "--device-debug") {
    return {"--device-compiler=-g"};
  }
  if (argument.starts_with("--ptxas-arg=")) {
    return {for_driver(Vendor::kNvidia, "-Xcuda-ptxas"), for_driver(Vendor::kNvidia, value)};
  }
  if (argument.starts_with("--cuda-path=")) {
    return {argument, for_driver(Vendor::kNvidia, argument)};
  }
  return argument == "-lomptarget.devicertl" ? Arguments() : Arguments{argument};
}

}  // namespace

WrappedLink read_wrapped_link(const Arguments& given) {
  WrappedLink link;
  for (const std::string& argument : given) {
    if (argument.starts_with(kWrapperLevel)) {
      link.level = argument.substr(kWrapperLevel.size());
    } else if (argument.starts_with(kWrapperTools)) {
      link.llvm_tools = argument.substr(kWrapperTools.size());
    } else {
      const Arguments translated = translate(argument);
      link.arguments.insert(link.arguments.end(), translated.begin(), translated.end());
    }
  }
  return link;
}

Arguments wrapper_command(const WrappedLink& link, const std::filesystem::path& library_dir) {
  const Toolchain toolchain = {.library_dir = library_dir};
  // Ours come first, so that the user's override them.
  Arguments command = {link.llvm_tools / kLinkerWrapper, "--device-compiler=-flto=full",
                       "--device-linker=--level=" + link.level,
                       "--device-linker=--tools=" + link.llvm_tools.string()};
  for (Vendor vendor : kVendors) {
    command.push_back(for_driver(vendor, "-B" + toolchain.linker_folder(vendor).string()));
    if (vendor != Vendor::kHost) {
      command.push_back(
          for_linker(vendor, "--runtime=" + toolchain.device_runtime(vendor).string()));
    }
  }
  command.insert(command.end(), link.arguments.begin(), link.arguments.end());
  // It comes last, because LLVM's runtime numbers the entries as if it had skipped none.
  command.push_back(toolchain.linker_wrapper().replace_filename("older_entries.o"));
  return command;
}

}  // namespace gantry::cc
