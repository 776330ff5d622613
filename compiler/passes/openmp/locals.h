// Moves locals off a GPU's stack, which is small, and which no other thread can reach.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Whether all that is done with the local's address is to load, to store, and to pass it to calls
// that do not keep it and that `allows` accepts.
bool is_confined(llvm::AllocaInst& local,
                 llvm::function_ref<bool(llvm::Instruction&, const llvm::Use&)> allows);

// Its size, which may be known only at run time.
llvm::Value* count_bytes(llvm::IRBuilder<>& builder, llvm::AllocaInst& local);

// What a function takes by value is on the stack, and on AMD's GPUs so is its result. Each gets a
// local, which can then be moved.
void copy_stack_parameters(llvm::Function& function);

// For locals that a team's threads must see. They go to the block's own memory while there is room,
// if only one thread of a block runs their function, and otherwise to the heap.
void share_locals(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> locals,
                  bool is_run_once_at_a_time);

// A new variable in the block's own memory.
llvm::GlobalVariable* make_shared(llvm::Module& module, uint64_t bytes, llvm::Align alignment,
                                  const llvm::Twine& name);

// What one call of the function keeps on the heap.
uint64_t heap_bytes_of(const llvm::Function& function);

}  // namespace gantry::passes
