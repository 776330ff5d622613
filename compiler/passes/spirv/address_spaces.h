// Moves a module between SPIR-V's address spaces and a flat form.
//
// clang 22 mixes the spaces up: reduction callbacks take private pointers to global memory, shared
// locals are cast to private, and virtual tables cast code to data. The flat form forgets all that.
// It has one kind of pointer, as NVPTX has, and only work-group variables keep their own space.
#pragma once

#include <memory>

#include "compiler/passes/ir/ir.h"

namespace gantry::spirv {

// The optimiser takes the flat form for this GPU's, whose conventions its OpenMP pass knows.
constexpr const char* kFlatTriple = "nvptx64-nvidia-cuda";
// From version 1.4 the back end emits OpPtrEqual, which Intel's older compilers refuse.
constexpr const char* kSpirvTriple = "spirv64v1.3-intel";

std::unique_ptr<llvm::Module> flatten_address_spaces(llvm::Module& module);

// Makes locals private, variables and what kernels are passed global, and every other pointer
// generic. The pointer parameters of kernels become integers, but for structures passed by value.
// The module must hold no function pointer, and no pointer in an initialiser.
std::unique_ptr<llvm::Module> assign_address_spaces(llvm::Module& module);

}  // namespace gantry::spirv
