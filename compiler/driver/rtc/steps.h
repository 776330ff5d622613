// The programs that turn a source into an image for one architecture, and their command lines.
#pragma once

#include "compiler/driver/kernels/back_end.h"
#include "compiler/driver/rtc/options.h"
#include "compiler/driver/rtc/workspace.h"

namespace gantry::rtc {

// The file in which the first step lists what it has read.
constexpr std::string_view kDependencies = "dependencies.d";

// That of this machine's first NVIDIA or AMD GPU, or else "host".
Result<std::string> native_architecture();

// The last one's output is the image.
std::vector<cc::Step> steps_in(const Workspace& workspace, const cc::BackEnd& back_end,
                               const Options& options);

}  // namespace gantry::rtc
