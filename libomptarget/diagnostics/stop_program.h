#pragma once

#include <string_view>

#include "libomptarget/abi/records.h"

namespace gantry {

// For a construct that has failed: it has no way to tell the program, which would go on with wrong
// data. What the program has printed so far is written first. Any thread may call it.
[[noreturn]] void stop_program(const abi::Ident* where, std::string_view message);
// The same, allocating nothing. The message goes only to stderr.
[[noreturn]] void stop_program_with_broken_heap(const char* message);

}  // namespace gantry
