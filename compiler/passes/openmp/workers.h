// Makes kernels generic: one thread runs the serial code, and hands each parallel region to the
// others. Any kernel can run so.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// It serves all the generic kernels of a module, since they may share functions.
class Workers {
 public:
  // `forking` has every function that may start a region, and outlives this.
  explicit Workers(const FunctionSet& forking) : forking_(forking) {}

  // Gives the block in the kernel where its workers are to start. `serial_code` is the kernel's.
  llvm::BasicBlock* add_loop(llvm::Function& kernel, const FunctionSet& serial_code);

 private:
  // One call of a region, as its main thread hands it over.
  struct Handover {
    llvm::ConstantInt* number;
    llvm::Function* region;
    // Those that a worker has by itself. Null for the rest, which are the fields of `record`.
    std::vector<llvm::Value*> arguments;
    llvm::StructType* type;
    llvm::Value* record;
  };

  const std::vector<Handover>& prepare(llvm::Function& function);
  void share_what_regions_see(llvm::Function& function) const;
  Handover hand_over(llvm::CallInst& call);

  const FunctionSet& forking_;
  std::map<llvm::Function*, std::vector<Handover>> handovers_;
  uint32_t last_number_ = 0;
};

}  // namespace gantry::passes
