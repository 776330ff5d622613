// A construct's private and reduction variables, for the thread or team that runs its code.
#pragma once

#include "compiler/flang/device/flow.h"

namespace gantry::flang {

class DataSharing {
 public:
  // Writes the making of the copies, and has the construct's code use them.
  DataSharing(Flow& flow, Operation* construct);

  // Writes their combining and their end. It has no barrier of its own.
  void finish();

 private:
  struct Private {
    omp::PrivateClauseOp privatizer;
    Value copy;
  };
  struct Reduction {
    omp::DeclareReductionOp declaration;
    bool is_by_reference;
    Value original;
    Value copy;
  };

  void make_private(omp::PrivateClauseOp privatizer, Value original, Value inside);
  void start_reductions(ValueRange originals, ValueRange insides, StringRef clause);
  static void combine(Flow& flow, const Reduction& reduction, Value into, Value from);
  void combine_all(ArrayRef<Reduction> reductions);
  void reduce_on_gpu(ArrayRef<Reduction> reductions);
  Value describe_items(ArrayRef<Reduction> reductions);

  Flow& flow_;
  Operation* construct_;
  Value stack_;  // as it was, if a copy of variable size lies on it
  SmallVector<Private> privates_;
  SmallVector<Reduction> reductions_;
};

}  // namespace gantry::flang
