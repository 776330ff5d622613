// Turns what the pipeline has emitted into the image, with the target's own assembler and linker.
#pragma once

#include "compiler/driver/link/link_request.h"

namespace gantry::cc {

// Gives the exit status of the tool that failed, or zero.
Result<int> write_image(const LinkRequest& request, const passes::Output& output);

// Whether the PTX needs no symbol from elsewhere, apart from those that the driver defines.
bool is_self_contained(std::string_view ptx);

}  // namespace gantry::cc
