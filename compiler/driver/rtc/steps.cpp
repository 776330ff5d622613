#include "compiler/driver/rtc/steps.h"

#include "compiler/driver/kernels/front_end.h"

namespace gantry::rtc {
namespace {

using cc::operator+;  // NOLINT(misc-unused-using-decls): the check overlooks operators.

cc::Step front_end(const Workspace& workspace, const cc::BackEnd& back_end,
                   const Options& options) {
  const cc::Toolchain& toolchain = back_end.toolchain();
  const std::filesystem::path language = cc::language_folder(toolchain);
  const std::string output = workspace.path_of("kernels.bc");
  // The user's options come after those that they may override, and before those that they may not.
  Arguments command =
      Arguments{toolchain.clang, "-std=c++17", options.back_end.level, "-fno-color-diagnostics"} +
      cc::default_pass_options();
  for (const std::string& header :
       Arguments{language / "prelude.h", workspace.macros(), language / "assertion.h"}) {
    command = command + Arguments{"-include", header};
  }
  command =
      command + Arguments{"-I", workspace.headers()} + options.front_end +
      Arguments{"-isystem", language / "compatibility"} +
      cc::device_pass_options(toolchain, back_end.target(), cc::KernelLanguage::kCudaIfPossible,
                              options.amd, options.line_tables) +
      (back_end.target().vendor == cc::Vendor::kAmd ? options.amd : Arguments());
  return {command + Arguments{"-fuse-cuid=none", "-foffload-implicit-host-device-templates",
                              "-fno-crash-diagnostics", "-MD", "-MT", "kernels", "-MF",
                              workspace.path_of(kDependencies), workspace.source(), "-o", output},
          output};
}

}  // namespace

Result<std::string> native_architecture() {
  GANTRY_ASSIGN(const cc::Toolchain toolchain, cc::find_kernel_toolchain());
  return cc::native_targets(toolchain).front().architecture;
}

std::vector<cc::Step> steps_in(const Workspace& workspace, const cc::BackEnd& back_end,
                               const Options& options) {
  const cc::Step first = front_end(workspace, back_end, options);
  std::vector<cc::Step> steps = back_end.steps({first.output}, options.back_end, workspace);
  steps.insert(steps.begin(), first);
  return steps;
}

}  // namespace gantry::rtc
