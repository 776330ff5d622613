// The programs that turn a source into an image for one architecture, and their command lines.
//
// Clang's front end reads the source as HIP for AMD, and as CUDA for the rest. lower-kernels
// resolves the name expressions, and converts the IR for SPIR-V or the CPU. Then the target's own
// tools optimise and link it.
#pragma once

#include "compiler/driver/rtc/options.h"
#include "compiler/driver/rtc/workspace.h"
#include "compiler/driver/toolchain.h"

namespace gantry::rtc {

struct Step {
  Arguments command;
  std::string output;
};

// That of this machine's first NVIDIA or AMD GPU, or else "host".
Result<std::string> native_architecture();

class Steps {
 public:
  // GANTRY_ERROR_UNAVAILABLE if a program is missing.
  static Result<Steps> plan(std::string_view architecture, Options options);

  // The programs and libraries that they use, but not the headers.
  std::vector<std::filesystem::path> tools() const;
  // The last one's output is the image.
  std::vector<Step> in(const Workspace& workspace) const;
  // What may explain the failure of a link, or nothing.
  std::string_view missing_maths() const;

  // Files that the steps leave in the workspace.
  static constexpr std::string_view kManifest = "manifest";
  static constexpr std::string_view kDependencies = "dependencies.d";

 private:
  Steps() = default;
  Status choose_target(std::string_view architecture);
  Status find_tools();
  std::filesystem::path own_file(std::string_view name) const;
  std::filesystem::path lower_kernels() const;
  std::filesystem::path spirv_link() const;
  std::filesystem::path amd_runtime() const;
  std::optional<std::filesystem::path> nvidia_runtime() const;
  Arguments cuda_options() const;
  Arguments language_options() const;
  Step front_end(const Workspace& workspace) const;
  std::vector<Step> back_end(const Workspace& workspace, const std::string& input) const;

  cc::Target target_;
  bool stops_at_ptx_ = false;
  Options options_;
  cc::Toolchain toolchain_;
  std::optional<std::filesystem::path> ptxas_;
};

}  // namespace gantry::rtc
