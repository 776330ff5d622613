// Parallel regions and teams reductions, between the passes that lower them and choose-modes.
//
// Each is the call of a function of its own, which the optimiser may not inline. So it can be told
// from serial code, and yet the optimiser sees what it does with its arguments.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

constexpr const char* kRegionAttribute = "gantry-region";
constexpr const char* kTeamsReductionAttribute = "gantry-teams-reduction";

inline bool is_region(const llvm::Function& function) {
  return function.hasFnAttribute(kRegionAttribute);
}

// Whether all the threads of a converted kernel call it.
inline bool is_collective(const llvm::Function& function) {
  return is_region(function) || function.hasFnAttribute(kTeamsReductionAttribute);
}

// Whether a thread that calls the runtime's function of that name then sees what others have
// stored.
inline bool is_flush(llvm::StringRef name) {
  return name.starts_with("__kmpc_critical") ||
         llvm::is_contained({"__kmpc_flush", "omp_set_lock", "omp_set_nest_lock"}, name);
}

// What a kernel may run outside its parallel regions, and the regions that it may start.
inline FunctionSet serial_code_of(llvm::Function& kernel) {
  return runnable_from(kernel, is_collective);
}

}  // namespace gantry::passes
