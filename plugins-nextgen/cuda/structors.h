// The global constructors and destructors of an NVPTX image.
//
// NVIDIA's linker builds no array of them. The compiler leaves a variable for each instead, named
// PREFIX_object_FUNCTION_HASH_PRIORITY, which holds the function's address, and the host sorts
// them.
#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry::cuda {

// The names of those variables in a cubin or in PTX, by rising priority and then in the order of
// the image. `prefix` is "__init_array" or "__fini_array".
Result<std::vector<std::string>> find_structors(Bytes image, std::string_view prefix);

}  // namespace gantry::cuda
