// Finds the device images in a file, whose bytes may be anything.
#pragma once

#include <vector>

#include "compiler/client/compilation.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

constexpr uint64_t kLargestProgram = 16 * kGiB;

struct EmbeddedImages {
  std::vector<Bytes> all;  // each points into the file, or into one of the bundles
  std::vector<compiler::Bundle> bundles;
};

// The file is a program, a library or an object that clang built, or else a module itself.
Result<EmbeddedImages> find_images(Bytes file);

// Whether such a file was compiled with `requires unified_shared_memory`.
bool requires_unified_memory(Bytes file);

}  // namespace gantry
