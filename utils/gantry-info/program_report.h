// A program's device images, and what each of their kernels needs.
#pragma once

#include <optional>

#include "plugins-nextgen/common/devices/platform.h"
#include "utils/gantry-info/image_figures.h"

namespace gantry {

struct ImageReport {
  std::string architecture;
  size_t bytes;
  std::optional<int> device;  // the first that can run it
  FiguresByKernel kernels;
  std::vector<std::string> variables;
};

// An image that fits a GPU is loaded there, to ask its driver. None of the program's code is run.
Result<std::vector<ImageReport>> examine_program(const std::string& path, Platform& platform);

}  // namespace gantry
