// The call by which the host gives a construct to libomptarget.
#pragma once

#include "compiler/client/fortran_construct.h"
#include "compiler/flang/host/map_items.h"

namespace gantry::flang {

struct Construct {
  using Kind = compiler::FortranConstruct::Kind;

  // Reads the clauses that device constructs share.
  template <class Op>
  Construct(Kind its_kind, Op op)
      : kind(its_kind), device(op.getDevice()), condition(op.getIfExpr()) {
    if constexpr (!std::is_same_v<Op, omp::TargetDataOp>) {
      is_nowait = op.getNowait();
      depend_kinds = op.getDependKindsAttr();
      depend_variables = op.getDependVars();
    }
  }

  // Gives a pointer to the record.
  Value call(FirCode& code, ArrayRef<MapItem> items);

  Kind kind;
  Value device;
  Value condition;
  bool is_nowait = false;
  mlir::ArrayAttr depend_kinds;
  SmallVector<Value> depend_variables;

  // For a region. The words may be null.
  FuncOp on_host;
  Value teams;
  Value threads;
  Value trip_count;
  Value private_bytes_per_team;
  Value private_bytes_per_thread;

  Value columns;  // set by `call`
};

// Ends the `target data` that the record has begun.
void end_data_region(FirCode& code, Value record);

}  // namespace gantry::flang
