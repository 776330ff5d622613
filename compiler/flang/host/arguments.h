// The arguments of one kernel: the host's code that lists them, and the kernel's that makes Fortran
// variables of them again.
#pragma once

#include "compiler/flang/host/map_items.h"

namespace gantry::flang {

// Each function takes something of the host's, and gives what stands for it in the kernel. `inside`
// is the region's own name for it, which shows how it is used.
class KernelArguments {
 public:
  KernelArguments(FirCode& host, FirCode& device, FuncOp kernel)
      : host_(host), device_(device), kernel_(kernel), list_(host, true) {}

  Value pass_word(Value word);
  Value pass_mapped(omp::MapInfoOp item, Value inside);
  Value pass_device_address(omp::MapInfoOp item, Value inside);
  // A copy of the variable, with its value or not. One copy serves all teams.
  Value pass_private(Value variable, bool has_value, Value inside);
  // For a variable that the kernel finds by its name.
  void map_without_passing(omp::MapInfoOp item, Value inside);

  // Gives the kernel its type.
  ArrayRef<MapItem> finish();

 private:
  Value pass_item(size_t place);
  Value pass_by_value(Value variable, Value inside);
  Value pass_in_memory(Value variable, bool has_value, Value inside);
  Value pass_scalar(Value variable, Value inside);
  Value pass_unless_declared(Value original, Value inside);
  Value rebuild(const Variable& variable, Value address, Value inside);
  size_t map(omp::MapInfoOp item, Value inside);
  void gather_words();

  FirCode& host_;
  FirCode& device_;
  FuncOp kernel_;
  MapItems list_;
  SmallVector<size_t> places_;  // in the list, for each parameter but the first
};

// Whether the item stands for a number that no clause names, and of which the region gets a copy.
bool is_firstprivate(omp::MapInfoOp item);

}  // namespace gantry::flang
