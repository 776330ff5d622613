// What an image itself says of its kernels' needs, for a machine that has no device to ask.
#pragma once

#include <map>
#include <string>

#include "support/images/image_format.h"

namespace gantry {

struct KernelFigures {
  uint32_t registers = GANTRY_UNKNOWN;
  uint32_t private_bytes = GANTRY_UNKNOWN;
  uint32_t static_shared_bytes = GANTRY_UNKNOWN;
  uint32_t max_dynamic_shared_bytes = GANTRY_UNKNOWN;
  uint32_t max_threads = GANTRY_UNKNOWN;
  // Of blocks of `usual_threads`, the size of a launch that asks for none.
  uint32_t blocks_per_unit = GANTRY_UNKNOWN;
  uint32_t usual_threads = GANTRY_UNKNOWN;
};

using FiguresByKernel = std::map<std::string, KernelFigures, std::less<>>;

// Only machine code for a GPU has any. The image's bytes may be anything.
Result<FiguresByKernel> read_figures(Bytes image, const ImageIdentity& identity);

}  // namespace gantry
