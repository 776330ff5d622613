// The clang plugin leaves each thread its own copy of an unmapped scalar, unless the region's text
// shows a way for one thread's value to reach another. Only here can the functions that the region
// calls be seen too, and it is too late to change the kernel's arguments.
#include "compiler/marks/marks.h"
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/regions.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool acquires(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return isAcquireOrStronger(load->getOrdering());
  }
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return isAcquireOrStronger(update->getOrdering());
  }
  if (const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return isAcquireOrStronger(swap->getMergedOrdering());
  }
  const StringRef callee = callee_name(instruction);
  return isa<FenceInst>(instruction) || is_flush(callee) ||
         is_contained({"omp_test_lock", "omp_test_nest_lock", "__kmpc_ordered"}, callee);
}

bool is_barrier(const Instruction& instruction) {
  return is_contained({"__kmpc_barrier", "__kmpc_cancel_barrier"}, callee_name(instruction));
}

bool is_atomic(const Instruction& instruction) {
  return instruction.isAtomic() || callee_name(instruction).starts_with("__atomic_");
}

// What clang outlines has the kernel's name as a prefix.
bool is_the_regions_own(const Function& function) {
  return function.getName().starts_with("__omp_offloading_") ||
         function.getName().starts_with("_omp_reduction_");
}

Status check_callees(const marks::Mark& mark, bool (*is_forbidden)(const Instruction&)) {
  const FunctionSet called = runnable_from(*mark.place->getFunction());
  for (Function& function : *mark.place->getModule()) {
    if (called.contains(&function) && !is_the_regions_own(function) &&
        any_of(instructions(function), is_forbidden)) {
      return error(GANTRY_ERROR_INVALID_IMAGE, "{} ({} synchronises threads)", mark.text.str(),
                   describe(function));
    }
  }
  return {};
}

Status check_synchronization(Module& module) {
  Status status;
  for (auto [kind, is_forbidden] :
       {std::pair(marks::kNoAcquire, &acquires), std::pair(marks::kNoBarrier, &is_barrier),
        std::pair(marks::kNoAtomic, &is_atomic)}) {
    marks::take(module, kind, [&](const marks::Mark& mark) {
      if (status.ok()) {
        status = check_callees(mark, is_forbidden);
      }
    });
  }
  return status;
}
GANTRY_PASS("check-synchronization", check_synchronization);

}  // namespace
}  // namespace gantry::passes
