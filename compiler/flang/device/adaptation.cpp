#include "compiler/flang/device/adaptation.h"

#include <mlir/Dialect/Complex/IR/Complex.h>

#include "compiler/flang/ir/fir_code.h"
#include "compiler/flang/ir/marks.h"

namespace gantry::flang {
namespace {

// Flang takes each thread's copy of an array from the heap. As a local it may stay in registers,
// and if it is large gantry-link moves it to the heap and sees that there is room.
void keep_copies_on_stack(Operation* declaration, Type type) {
  if (fir::isAllocatableType(type) || fir::isPointerType(type)) {
    return;
  }
  for (fir::AllocMemOp allocation : all<fir::AllocMemOp>(declaration)) {
    FirCode code(allocation);
    const Value local = code.make<fir::AllocaOp>(allocation.getInType(), allocation.getTypeparams(),
                                                 allocation.getShape());
    allocation.replaceAllUsesWith(code.convert(local, allocation.getType()));
    allocation.erase();
  }
  for (fir::FreeMemOp release : all<fir::FreeMemOp>(declaration)) {
    release.erase();
  }
}

// The combiner of an array does this for each element that a thread has changed: load the
// original's, combine the two, and store. With that made atomic, no thread waits for another's
// whole array.
void combine_atomically(omp::DeclareReductionOp reduction) {
  const SmallVector<fir::IfOp> guards = all<fir::IfOp>(reduction);
  const auto* guard = find_if(guards, [&](fir::IfOp each) {
    return reduction.getReductionRegion().isAncestor(each->getParentRegion()) &&
           isa<fir::DoLoopOp>(each->getParentOp());
  });
  if (guard == guards.end()) {
    return;
  }
  Block& body = (*guard)->getRegion(0).front();
  auto load = dyn_cast<fir::LoadOp>(body.front());
  auto store = llvm::dyn_cast_or_null<fir::StoreOp>(body.getTerminator()->getPrevNode());
  if (!load || !store || load.getMemref() != store.getMemref() ||
      !(fir::isa_integer(store.getValue().getType()) ||
        fir::isa_real(store.getValue().getType()))) {
    return;
  }
  Code code(store);
  auto update = code.make<omp::AtomicUpdateOp>(
      store.getMemref(), code.getAttr<omp::AtomicControlAttr>(false, false, false), nullptr,
      nullptr);
  Block* inside =
      code.createBlock(&update.getRegion(), {}, store.getValue().getType(), code.location);
  while (load->getNextNode() != update) {
    load->getNextNode()->moveBefore(inside, inside->end());
  }
  code.make<omp::YieldOp>(store.getValue());
  load->replaceAllUsesWith(inside->getArguments());
  load.erase();
  store.erase();
  reduction->setAttr(kAtomicCombiner, code.getUnitAttr());
}

// For the host, flang calls the compiler's library with the four parts.
void expand_complex_division(fir::CallOp call) {
  const StringRef name = callee_name(call);
  if (name != "__divsc3" && name != "__divdc3") {
    return;
  }
  Code code(call);
  auto number_at = [&](size_t first) {
    return code.make<mlir::complex::CreateOp>(call.getType(0), call.getOperand(first),
                                              call.getOperand(first + 1));
  };
  const Value dividend = number_at(0);
  const Value divisor = number_at(2);
  call->replaceAllUsesWith(code.make<mlir::complex::DivOp>(dividend, divisor));
  call.erase();
}

}  // namespace

void adapt_for_gpu(ModuleOp module, const Fortran::frontend::TargetOptions& options) {
  for (auto privatizer : module.getOps<omp::PrivateClauseOp>()) {
    keep_copies_on_stack(privatizer, privatizer.getType());
  }
  for (auto reduction : module.getOps<omp::DeclareReductionOp>()) {
    keep_copies_on_stack(reduction, fir::unwrapRefType(reduction.getType()));
    combine_atomically(reduction);
  }
  llvm::for_each(all<fir::CallOp>(module), expand_complex_division);
  const auto control =
      omp::AtomicControlAttr::get(module.getContext(), options.atomicIgnoreDenormalMode,
                                  options.atomicFineGrainedMemory, options.atomicRemoteMemory);
  module.walk([&](omp::AtomicUpdateOp update) { update.setAtomicControlAttr(control); });
}

}  // namespace gantry::flang
