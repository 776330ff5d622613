// The functions that libomptarget calls to learn what the elements of an array of derived type map.
// Each is made at its first use.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// That of the item's `declare mapper`, or null.
FuncOp users_mapper_of(omp::MapInfoOp item);
// The type's default `declare mapper`, or else one for its allocatable components, or null.
FuncOp mapper_for_type(ModuleOp module, Type type);

}  // namespace gantry::flang
