#include "compiler/flang/host/scalars.h"

#include <mlir/IR/Dominance.h>

#include "compiler/flang/host/calls.h"
#include "compiler/flang/host/uses.h"

namespace gantry::flang {
namespace {

// Whether one thread's value can reach another, from the least sure to the surest.
enum class Synchronization : uint8_t { kNone, kPerhapsElsewhere, kHere };

// The barrier at the end of a parallel region carries no value to any code inside.
bool ends_in_barrier(Operation* op) {
  Operation* outermost = op;
  while (isa<omp::LoopWrapperInterface>(outermost->getParentOp())) {
    outermost = outermost->getParentOp();
  }
  const bool is_last = isa<omp::ParallelOp>(outermost->getParentOp()) &&
                       isa<omp::TerminatorOp>(outermost->getNextNode());
  return !is_last && !op->hasAttr("nowait");
}

Synchronization synchronization_in(Operation* root, llvm::SmallPtrSetImpl<Operation*>& seen) {
  Synchronization most = Synchronization::kNone;
  root->walk([&](Operation* op) {
    auto call = dyn_cast<fir::CallOp>(op);
    FuncOp callee = call ? callee_of(call) : nullptr;
    const StringRef name = callee ? callee.getSymName() : "";
    const bool is_worksharing =
        isa<omp::WsloopOp, omp::SectionsOp, omp::SingleOp, omp::WorkshareOp>(op);
    if (isa<omp::BarrierOp, omp::CriticalOp, omp::FlushOp, omp::OrderedRegionOp, omp::AtomicReadOp,
            omp::AtomicWriteOp, omp::AtomicUpdateOp>(op) ||
        (is_worksharing && ends_in_barrier(op)) ||
        (name.starts_with("omp_") && name.contains("_lock"))) {
      most = Synchronization::kHere;
    }
    if (!call || is_pure(call)) {
      return;
    }
    if (!callee || (callee.isDeclaration() && !is_library_routine(callee))) {
      most = std::max(most, Synchronization::kPerhapsElsewhere);
    } else if (seen.insert(callee).second) {
      most = std::max(most, synchronization_in(callee, seen));
    }
  });
  return most;
}

bool is_set_before_each_use(ArrayRef<mlir::OpOperand*> uses) {
  const mlir::DominanceInfo order;
  auto sets = [](mlir::OpOperand* use) {
    return isa<hlfir::AssignOp, fir::StoreOp>(use->getOwner()) && use->getOperandNumber() == 1;
  };
  return all_of(uses, [&](mlir::OpOperand* use) {
    return sets(use) || only_lends_shape(*use) || any_of(uses, [&](mlir::OpOperand* other) {
             return sets(other) &&
                    order.properlyDominates(other->getOwner(), use->getOwner(), false);
           });
  });
}

// The one parallel region that has all the uses, if it runs once in each team.
omp::ParallelOp region_of(ArrayRef<mlir::OpOperand*> uses) {
  Operation* user = uses.front()->getOwner();
  auto region = user->getParentOfType<omp::ParallelOp>();
  if (!region || !isa<omp::TeamsOp, omp::TargetOp>(region->getParentOp()) ||
      !region->getParentRegion()->hasOneBlock()) {
    return nullptr;
  }
  const bool has_all = all_of(uses, [&](mlir::OpOperand* use) {
    return use->getOwner()->getParentOfType<omp::ParallelOp>() == region;
  });
  return has_all ? region : nullptr;
}

// For each thread, team or iteration that runs the region.
void copy_in(Operation* region, hlfir::DeclareOp variable) {
  FirCode code(&region->getRegion(0).front().front());
  const Value copy = code.make<fir::AllocaOp>(fir::unwrapRefType(variable.getBase().getType()));
  auto own = cast<hlfir::DeclareOp>(code.clone(*variable));
  own.getMemrefMutable().assign(copy);
  variable->replaceUsesWithIf(own->getResults(), [&](mlir::OpOperand& use) {
    return region->isProperAncestor(use.getOwner());
  });
  code.make<fir::StoreOp>(code.make<fir::LoadOp>(variable.getBase()), own.getBase());
}

// An assignment is not yet a store. A loop stores its own counter, or if it has jumps, the next
// value.
bool counts_loop(fir::StoreOp store) {
  Value value = store.getValue();
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>()) {
    value = conversion.getValue();
  }
  if (auto counter = dyn_cast<mlir::BlockArgument>(value)) {
    return isa<fir::DoLoopOp, fir::IterWhileOp>(counter.getOwner()->getParentOp());
  }
  auto sum = value.getDefiningOp<mlir::arith::AddIOp>();
  auto last = sum ? sum.getLhs().getDefiningOp<fir::LoadOp>() : nullptr;
  return last && last.getMemref() == store.getMemref();
}

}  // namespace

void privatize_loop_variables(omp::TeamsOp teams) {
  SmallVector<Operation*> owners;
  teams.walk<mlir::WalkOrder::PreOrder>(
      [&](omp::LoopOp loop) { owners.push_back(loop.getWrappedLoop()); });
  owners.push_back(teams);
  for (Operation* owner : owners) {
    for (fir::StoreOp store : all<fir::StoreOp>(owner)) {
      auto variable = store.getMemref().getDefiningOp<hlfir::DeclareOp>();
      if (variable && !teams->isAncestor(variable) && counts_loop(store)) {
        copy_in(owner, variable);
      }
    }
  }
}

bool settle_copies(omp::TargetOp target, Value scalar) {
  auto variable = scalar.hasOneUse() ? dyn_cast<hlfir::DeclareOp>(*scalar.user_begin()) : nullptr;
  if (!variable || is_only_read(scalar)) {
    return false;
  }
  const SmallVector<mlir::OpOperand*> uses = real_uses(scalar);
  llvm::SmallPtrSet<Operation*, 8> seen;
  const Synchronization found = synchronization_in(target, seen);
  const bool is_temporary = is_set_before_each_use(uses);
  const bool carries_values = found == Synchronization::kHere ||
                              (found == Synchronization::kPerhapsElsewhere && !is_temporary);
  const SmallVector<omp::TeamsOp> leagues = all<omp::TeamsOp>(target);
  // Teams have no barrier, so one that sets the variable first cannot count on another's value.
  if (carries_values && !is_temporary) {
    return !leagues.empty();
  }
  Operation* region = carries_values ? nullptr : region_of(uses).getOperation();
  if (region == nullptr && !leagues.empty()) {
    region = leagues.front();
  }
  if (region != nullptr && !is_optional(scalar)) {
    copy_in(region, variable);
  }
  return false;
}

}  // namespace gantry::flang
