#include "compiler/flang/host/outsiders.h"

#include <flang/Utils/OpenMP.h>
#include <mlir/Transforms/RegionUtils.h>

#include "compiler/flang/host/calls.h"

namespace gantry::flang {
namespace {

// An internal procedure is given a tuple with the addresses of its host's variables, and unpacks
// them all. This finds the first operation that does more with one.
Operation* first_real_user(Value value, llvm::SmallPtrSetImpl<Operation*>& seen) {
  for (mlir::OpOperand& use : value.getUses()) {
    Operation* user = use.getOwner();
    auto call = dyn_cast<fir::CallOp>(user);
    FuncOp callee = call ? callee_of(call) : nullptr;
    SmallVector<Value> derived(user->getResults());
    if (callee && callee.getArgAttr(use.getOperandNumber(), fir::getHostAssocAttrName())) {
      derived = {callee.getArgument(use.getOperandNumber())};
    } else if (user->getNumResults() == 0 ||
               !(isMemoryEffectFree(user) || isa<fir::LoadOp, hlfir::DeclareOp>(user))) {
      return user;
    }
    const bool is_new = seen.insert(user).second;
    for (const Value next : is_new ? ValueRange(derived) : ValueRange()) {
      if (Operation* found = first_real_user(next, seen)) {
        return found;
      }
    }
  }
  return nullptr;
}

}  // namespace

void replace_outsiders(omp::TargetOp target) {
  mlir::Region& region = target.getRegion();
  auto next_outsider = [&] {
    llvm::SetVector<Value> outsiders;
    getUsedValuesDefinedAbove(region, outsiders);
    return outsiders.empty() ? Value() : outsiders.front();
  };
  while (const Value value = next_outsider()) {
    FirCode code(&region.front().front());
    Operation* source = value.getDefiningOp();
    Value own;
    if (isa<mlir::TupleType>(fir::unwrapRefType(value.getType()))) {
      own = code.make<fir::AllocaOp>(fir::unwrapRefType(value.getType()));
    } else if (source != nullptr && isMemoryEffectFree(source)) {
      own = code.clone(*source)->getResult(cast<mlir::OpResult>(value).getResultNumber());
    } else {
      fir::FirOpBuilder builder = code.flangs_builder();
      own = Fortran::utils::openmp::mapTemporaryValue(builder, target, value, {});
    }
    replaceAllUsesInRegionWith(value, own, region);
    llvm::SmallPtrSet<Operation*, 16> seen;
    if (Operation* user =
            own.getDefiningOp<fir::AllocaOp>() ? first_real_user(own, seen) : nullptr) {
      user->emitError(
          "a procedure that a target region calls cannot use a variable of its host procedure; "
          "pass the variable as an argument");
    }
  }
}

}  // namespace gantry::flang
