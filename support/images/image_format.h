// Tells what a device image is. Images arrive with no triple or architecture, only their bytes.
#pragma once

#include <string>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

enum class ImageFormat { kCpu, kCubin, kPtx, kAmdgpu, kSpirv, kBitcode };

struct ImageIdentity {
  ImageFormat format;
  std::string architecture;  // as --offload-arch spells it, such as "sm_90a" or "gfx90a:xnack+"
};

// Fails for bytes of no known format, and for an ELF file that is truncated or damaged.
Result<ImageIdentity> identify_image(Bytes image);

}  // namespace gantry
