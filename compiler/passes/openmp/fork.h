// The front end's call that starts a parallel region, until lower-regions replaces it.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Of __kmpc_parallel_51, and of __kmpc_parallel_60, which adds the last.
enum ForkOperand : unsigned {
  kForkCondition = 2,
  kForkThreads = 3,
  kForkBody = 5,
  kForkArguments = 7,
  kForkStrict = 9,
};

inline bool is_fork(const llvm::CallInst& call) {
  return llvm::is_contained({"__kmpc_parallel_51", "__kmpc_parallel_60"}, callee_name(call));
}

inline llvm::Function& body_of(const llvm::CallInst& fork) {
  return *llvm::cast<llvm::Function>(fork.getArgOperand(kForkBody)->stripPointerCasts());
}

// The size of the region's team, as the runtime gives it.
inline llvm::Value* ask_size_of(const llvm::CallInst& fork, llvm::IRBuilder<>& builder) {
  llvm::Value* strict =
      fork.arg_size() > kForkStrict ? fork.getArgOperand(kForkStrict) : builder.getInt32(0);
  return call_runtime(
      builder, "__gantry_region_size", builder.getInt32Ty(),
      {fork.getArgOperand(kForkCondition), fork.getArgOperand(kForkThreads), strict});
}

}  // namespace gantry::passes
