// How an interop construct's `prefer_type` reaches the runtime, which clang does not tell of it.
//
// The clang plugin stores a word in the object just before it is initialised. Its upper half is a
// mark that no address has. Its lower half lists the ids of foreign runtimes, four bits each, with
// the most preferred lowest.
#pragma once

#include <cstdint>

namespace gantry::compiler {

constexpr uint64_t kPreferenceMark = 0x6761'6e74;
constexpr unsigned kPreferenceBits = 4;

}  // namespace gantry::compiler
