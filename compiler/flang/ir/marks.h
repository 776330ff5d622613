// What the host's stage leaves in a module for the stages after it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace gantry::flang {

// On a kernel: whether its threads share out one loop, and its most threads, which are -1 without a
// clause and 0 if the clause is not constant.
constexpr llvm::StringLiteral kKernel = "gantry_kernel";
// On the function that holds a region's own code. Its kernel calls it once.
constexpr llvm::StringLiteral kKernelBody = "gantry_body";
// On a function that has been made of a part of another.
constexpr llvm::StringLiteral kOutlined = "gantry_outlined";
// On the function by which the host runs a kernel: the kernel's name.
constexpr llvm::StringLiteral kRunsKernel = "gantry_runs";
// On a task that stands for the data environment of a target region.
constexpr llvm::StringLiteral kInitialTask = "gantry_initial_task";
// On a variable that devices have too: whether they only have a pointer to it.
constexpr llvm::StringLiteral kDeclared = "gantry_declared";
// On a reduction whose combiner updates its first argument atomically.
constexpr llvm::StringLiteral kAtomicCombiner = "gantry_atomic";

}  // namespace gantry::flang
