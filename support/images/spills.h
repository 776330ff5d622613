// How many bytes of registers each kernel of an image keeps in memory, for each thread.
//
// A cubin does not say, and nor does NVIDIA's driver. So the link puts the assembler's figures
// after the cubin's last byte, where nothing that follows the ELF file's own offsets will look.
#pragma once

#include <map>
#include <string>

#include "support/bytes.h"

namespace gantry {

// From here on a kernel is worth a warning. It is as much as 64 registers hold.
constexpr uint32_t kHeavySpillBytes = 256;

using SpillsByKernel = std::map<std::string, uint32_t, std::less<>>;

std::string spills_trailer(const SpillsByKernel& spills);
// Empty if the image has no such trailer. Its bytes may be anything.
SpillsByKernel read_spills_trailer(Bytes image);

}  // namespace gantry
