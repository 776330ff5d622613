// The programs that turn a source into an image for one architecture, and their command lines.
//
// Clang's front end reads the source as HIP for AMD, and as CUDA for the rest. gantry-link then
// runs the pipeline's rows for kKernels.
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
  std::optional<std::filesystem::path> device_runtime() const;
  Arguments cuda_options() const;
  Arguments language_options() const;
  Step front_end(const Workspace& workspace) const;

  cc::Target target_;
  bool stops_at_ptx_ = false;
  Options options_;
  cc::Toolchain toolchain_;
  std::optional<std::filesystem::path> ptxas_;
};

}  // namespace gantry::rtc
