// Turns what a kernel's printf sent into text. A pure function.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace gantry {

// `words` is a record of device::OutputBuffer, without its header. A kernel can overwrite that
// buffer, so nothing in it is trusted: what is missing reads as zero, and %n writes nothing.
std::string format_printf_record(std::span<const uint64_t> words);

}  // namespace gantry
