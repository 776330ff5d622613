// What Gantry's flang plugin leaves in device code for gantry-link, which sees the whole program.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace gantry::marks {

// An attribute of every kernel from the plugin.
constexpr llvm::StringLiteral kFortranKernel = "gantry-fortran";

// An attribute of a declaration: the error to give if the program needs it and nothing defines it.
constexpr llvm::StringLiteral kIfUndefined = "gantry-if-undefined";

// An attribute of such a function, which is called where code asks for a variable's dynamic type;
// and of a kernel that is given polymorphic variables. Only such a kernel must not call it.
constexpr llvm::StringLiteral kPolymorphic = "gantry-polymorphic";

// A function of two pointers. It gives the first, a variable, if the device has that one, and
// otherwise the second.
constexpr llvm::StringLiteral kDeclaredOr = "__gantry_declared_or";

// After a variable's name, as clang has it: the pointer by which a device finds that variable.
constexpr llvm::StringLiteral kLinkPointerSuffix = "_decl_tgt_ref_ptr";

}  // namespace gantry::marks
