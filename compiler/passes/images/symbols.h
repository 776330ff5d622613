// What the symbols of a program refer to, before any optimisation.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {

using SymbolSet = llvm::SetVector<llvm::GlobalValue*>;

// Clang starts the names of kernels, of their records, and of pointers to `indirect` functions so.
constexpr llvm::StringLiteral kOffloadingPrefix = "__omp_offloading_";

// Those that the value itself is made of.
SymbolSet symbols_in(llvm::Value& value);
// `roots`, and all that their code and initialisers refer to, at any depth.
SymbolSet reach(llvm::ArrayRef<llvm::GlobalValue*> roots);
// Those that can be reached from outside the image.
SymbolSet live_symbols(const Unit& unit);

// Whether the host can look it up.
bool is_exported(const llvm::GlobalValue& symbol);
// Memory that the program's code may change, and that outlasts a kernel.
bool is_program_state(const llvm::GlobalVariable& variable);
bool is_virtual_table(const llvm::GlobalValue& symbol);

// The `indirect` function that an offload entry's variable points to, or null for any other symbol.
llvm::Function* indirect_function_of(llvm::GlobalValue& entry);
std::vector<llvm::GlobalVariable*> indirect_entries(llvm::Module& module);

// The functions of which `users` make pointers that the program may call, virtual ones included.
llvm::SetVector<llvm::Function*> pointed_to_by(const SymbolSet& users);
// The calls that `users` make through the program's own pointers, and through virtual tables.
std::vector<llvm::CallBase*> pointer_calls(const SymbolSet& users);
bool has_virtual_call(const SymbolSet& users);

}  // namespace gantry::passes
