// For an atomic on a complex number, flang calls the C library's functions for any size, and gets
// two things wrong. It gives an update the size of a pointer. And it passes the addresses of its
// own locals as they are, which on AMD's GPUs are offsets into the stack.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::flang {

void mend_complex_atomics(llvm::Module& module);

}  // namespace gantry::flang
