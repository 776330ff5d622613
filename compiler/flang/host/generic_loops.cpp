#include "compiler/flang/host/generic_loops.h"

#include "compiler/flang/host/calls.h"

namespace gantry::flang {
namespace {

using Binding = omp::ClauseBindKind;

Operation* enclosing_construct(Operation* op) {
  do {
    op = op->getParentOp();
  } while (!isa<FuncOp>(op) && !isa<omp::OpenMPDialect>(op->getDialect()));
  return op;
}

Binding binding_of(omp::LoopOp loop) {
  Operation* outer = enclosing_construct(loop);
  return loop.getBindKind().value_or(isa<omp::TeamsOp>(outer)      ? Binding::Teams
                                     : isa<omp::ParallelOp>(outer) ? Binding::Parallel
                                                                   : Binding::Thread);
}

// Whether the code may have a use of its own for a team's threads.
bool may_want_threads(Operation* code, llvm::SmallPtrSetImpl<Operation*>& seen) {
  return any_of(all(code), [&](Operation* op) {
    auto call = dyn_cast<fir::CallOp>(op);
    if (!call || is_pure(call)) {
      return isa<omp::ParallelOp, omp::WsloopOp>(op) ||
             (isa<omp::LoopOp>(op) && cast<omp::LoopOp>(op).getBindKind() == Binding::Parallel);
    }
    FuncOp callee = callee_of(call);
    return !callee || (callee.isDeclaration() && !is_library_routine(callee)) ||
           (seen.insert(callee).second && may_want_threads(callee, seen));
  });
}

// Flang makes the descriptor of a reduced array just before the loop. Gives false if the variable
// itself is the team's own.
bool move_before(Operation* teams, Value value) {
  Operation* source = value.getDefiningOp();
  if (!teams->getRegion(0).isAncestor(value.getParentRegion())) {
    return true;
  }
  if (isa_and_present<fir::AllocaOp>(source) && fir::isBoxAddress(value.getType())) {
    const auto store = find_if(value.getUsers(), llvm::IsaPred<fir::StoreOp>);
    if (store == value.user_end() || !move_before(teams, (*store)->getOperand(0))) {
      return false;
    }
    source->moveBefore(teams);
    (*store)->moveBefore(teams);
    return true;
  }
  const bool can_move =
      source != nullptr && isMemoryEffectFree(source) &&
      all_of(source->getOperands(), [&](Value operand) { return move_before(teams, operand); });
  if (can_move) {
    source->moveBefore(teams);
  }
  return can_move;
}

// The loop reduces across all teams, so each team needs a copy of the variable, unless it has one.
void reduce_across(omp::TeamsOp teams, omp::LoopOp loop) {
  for (auto [index, variable] : enumerate(loop.getReductionVarsMutable())) {
    if (!move_before(teams, variable.get())) {
      continue;
    }
    SmallVector<mlir::Attribute> names;
    SmallVector<bool> by_reference(teams.getReductionByref().value_or(ArrayRef<bool>()));
    if (teams.getReductionSyms()) {
      llvm::append_range(names, teams.getReductionSymsAttr());
    }
    names.push_back(loop.getReductionSymsAttr()[index]);
    by_reference.push_back(loop.getReductionByrefAttr() && loop.getReductionByrefAttr()[index]);
    teams.setReductionSymsAttr(mlir::ArrayAttr::get(teams.getContext(), names));
    teams.setReductionByref(by_reference);
    teams.getReductionVarsMutable().append(variable.get());
    variable.set(teams.getRegion().addArgument(variable.get().getType(), loop.getLoc()));
  }
}

// The variable that a loop's code assigns the index to, before it was made private.
Value original_counter(omp::LoopOp loop, Value index) {
  const auto assignment = find_if(index.getUsers(), llvm::IsaPred<hlfir::AssignOp>);
  auto copy = assignment != index.user_end()
                  ? (*assignment)->getOperand(1).getDefiningOp<hlfir::DeclareOp>()
                  : nullptr;
  auto argument = copy ? dyn_cast<mlir::BlockArgument>(copy.getMemref()) : nullptr;
  return argument && argument.getOwner()->getParentOp() == loop
             ? loop.getPrivateVars()[argument.getArgNumber()]
             : nullptr;
}

// They are lastprivate. Nothing can read those of a loop whose bounds the host works out.
void keep_last_indices(omp::LoopOp loop) {
  auto nest = cast<omp::LoopNestOp>(loop.getWrappedLoop());
  if (any_of(nest->getOperands(), llvm::IsaPred<mlir::BlockArgument>)) {
    return;
  }
  FirCode code(*nest.getOps<omp::YieldOp>().begin());
  Value is_last = code.constant(code.getI1Type(), 1);
  for (auto [index, last, step] :
       zip_equal(nest.getIVs(), nest.getLoopUpperBounds(), nest.getLoopSteps())) {
    const Value left = code.trip_count(code.as_word(index), code.as_word(last), code.as_word(step));
    is_last = code.make<LLVM::AndOp>(is_last, code.equal(left, code.word(1)));
  }
  code.when(is_last, [&] {
    for (auto [index, step] : zip_equal(nest.getIVs(), nest.getLoopSteps())) {
      if (const Value original = original_counter(loop, index)) {
        code.make<fir::StoreOp>(
            code.convert(code.add(index, step), fir::unwrapRefType(original.getType())), original);
      }
    }
  });
}

// The new construct has the loop's code and clauses.
template <class Op, class Clauses>
Op replace(Code& code, omp::LoopOp loop) {
  Clauses clauses;
  clauses.privateVars = loop.getPrivateVars();
  if (loop.getPrivateSyms()) {
    llvm::append_range(clauses.privateSyms, loop.getPrivateSymsAttr());
  }
  if constexpr (std::is_same_v<Op, omp::DistributeOp>) {
    const unsigned first = loop.getPrivateVars().size();
    for (auto [index, variable] : enumerate(loop.getReductionVars())) {
      loop.getRegion().getArgument(first + index).replaceAllUsesWith(variable);
    }
    loop.getRegion().front().eraseArguments(first, loop.getNumReductionVars());
  } else if (loop.getReductionSyms()) {
    clauses.reductionVars = loop.getReductionVars();
    llvm::append_range(clauses.reductionSyms, loop.getReductionSymsAttr());
    llvm::append_range(clauses.reductionByref, loop.getReductionByref().value_or(ArrayRef<bool>()));
  }
  auto construct = code.make<Op>(clauses);
  construct.getRegion().takeBody(loop.getRegion());
  loop.erase();
  return construct;
}

void bind_to_teams(Code& code, omp::LoopOp loop) {
  auto teams = dyn_cast<omp::TeamsOp>(enclosing_construct(loop));
  if (teams) {
    reduce_across(teams, loop);
  } else if (loop.getNumReductionVars() > 0) {
    loop.emitError(
        "a loop that is bound to teams can have a reduction only inside their construct");
  }
  llvm::SmallPtrSet<Operation*, 8> seen;
  if (!teams || may_want_threads(loop, seen)) {
    replace<omp::DistributeOp, omp::DistributeOperands>(code, loop);
    return;
  }
  auto parallel = code.make<omp::ParallelOp>(omp::ParallelOperands());
  code.createBlock(&parallel.getRegion());
  code.setInsertionPoint(code.make<omp::TerminatorOp>());
  auto distribute = code.make<omp::DistributeOp>(omp::DistributeOperands());
  code.createBlock(&distribute.getRegion());
  replace<omp::WsloopOp, omp::WsloopOperands>(code, loop).setComposite(true);
  distribute.setComposite(true);
  parallel.setComposite(true);
}

}  // namespace

void bind_generic_loops(ModuleOp module) {
  for (const omp::LoopOp loop : all<omp::LoopOp>(module)) {
    keep_last_indices(loop);
    Code code(loop);
    switch (binding_of(loop)) {
      case Binding::Teams:
        bind_to_teams(code, loop);
        break;
      case Binding::Parallel:
        replace<omp::WsloopOp, omp::WsloopOperands>(code, loop);
        break;
      case Binding::Thread:
        replace<omp::SimdOp, omp::SimdOperands>(code, loop);
        break;
    }
  }
}

}  // namespace gantry::flang
