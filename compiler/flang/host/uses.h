// What a target region does with a variable that it is given.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <optional>

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// The uses that do more than give the variable another form, or ask for its shape.
SmallVector<mlir::OpOperand*> real_uses(Value variable);

// True of a `private` clause.
bool only_lends_shape(mlir::OpOperand& use);
// False if it only asks for the shape, or lends it.
bool touches_data(Value variable);
// Of a scalar of derived type. Empty if the region uses it whole.
std::optional<llvm::StringSet<>> components_named(Value variable);
bool is_only_read(Value scalar);
bool is_reduced(Value scalar);
bool is_optional(Value variable);

}  // namespace gantry::flang
