// Finds the device images in a file, whose bytes may be anything.
#pragma once

#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

constexpr uint64_t kLargestProgram = 16 * kGiB;

// The file is a program, a library or an object that clang built, or else an image itself. The
// results point into it.
Result<std::vector<Bytes>> find_images(Bytes file);

// Whether such a file was compiled with `requires unified_shared_memory`.
bool requires_unified_memory(Bytes file);

}  // namespace gantry
