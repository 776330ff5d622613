// Puts every barrier of a kernel in uniform control flow, as SPIR-V demands.
//
// OpenMP's threads wait in different places at once: workers for their main thread, a narrow team
// for its members, a thread for a lock. So the kernel becomes a loop. In each round a thread runs
// until it has to wait, and notes where. Then the whole block meets at the loop's one barrier, and
// device/arch/spirv.cpp decides who goes on. A trap ends the block in the same way.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// Inlines into the kernels whatever waits, traps or asks for dynamic shared memory. It takes the
// flat form, with no indirect call left.
Status inline_waits(llvm::Module& module);

// Gives the kernels that use dynamic shared memory a last parameter, which the plugin sizes.
void lower_dynamic_shared_memory(llvm::Module& module);

// Builds the loop, unless all that a kernel has is aligned barriers. Nothing may optimise the
// control flow afterwards.
void lower_waits(llvm::Module& module);

}  // namespace gantry::spirv
