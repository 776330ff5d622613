// What can be known of the procedure that a call runs.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

// Null for a call through a pointer.
inline FuncOp callee_of(fir::CallOp call) {
  return call.getCallee()
             ? call->getParentOfType<ModuleOp>().lookupSymbol<FuncOp>(call.getCalleeAttr())
             : nullptr;
}

// Such a procedure has no construct that involves another thread.
inline bool is_pure(fir::CallOp call) {
  using Flags = fir::FortranProcedureFlagsEnum;
  return bitEnumContainsAny(call.getProcedureAttrs().value_or(Flags::none), Flags::pure);
}

// Of Fortran's library, the C library, or OpenMP's.
inline bool is_library_routine(FuncOp function) {
  return function->hasAttr("fir.runtime") || function.getSymName().starts_with("omp_");
}

}  // namespace gantry::flang
