#include "compiler/flang/host/preparation.h"

#include <flang/Optimizer/Builder/Factory.h>
#include <flang/Optimizer/OpenMP/Passes.h>
#include <flang/Optimizer/Support/InternalNames.h>
#include <mlir/Pass/PassManager.h>

#include "compiler/flang/host/array_reductions.h"
#include "compiler/flang/host/generic_loops.h"
#include "compiler/flang/host/outsiders.h"
#include "compiler/flang/host/scalars.h"
#include "compiler/flang/host/uses.h"
#include "compiler/flang/host/variable.h"

namespace gantry::flang {
namespace {

using Clause = omp::ClauseMapFlags;

mlir::LogicalResult run_pass(ModuleOp module, std::unique_ptr<mlir::Pass> pass) {
  mlir::PassManager manager(module->getName(), mlir::OpPassManager::Nesting::Implicit);
  manager.addPass(std::move(pass));
  return manager.run(module);
}

// Flang passes the variables of `reduce` by value.
mlir::LogicalResult map_do_concurrent(ModuleOp module, DoConcurrent mapping) {
  const llvm::DenseSet<omp::TargetOp> written(llvm::from_range, all<omp::TargetOp>(module));
  const mlir::LogicalResult result = run_pass(
      module, flangomp::createDoConcurrentConversionPass(mapping == DoConcurrent::DCMK_Device));
  for (omp::TargetOp target : all<omp::TargetOp>(module)) {
    auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target);
    for (auto [each, inside] : zip_equal(target.getMapVars(), arguments.getMapBlockArgs())) {
      if (auto item = each.getDefiningOp<omp::MapInfoOp>();
          !written.contains(target) && is_reduced(inside)) {
        item.setMapCaptureType(omp::VariableCaptureKind::ByRef);
        item.setMapType(Clause::implicit | Clause::to | Clause::from);
      }
    }
  }
  return result;
}

// Where several clauses name components of one variable, flang may give each a parent of its own.
void join_parents(omp::MapClauseOwningOpInterface construct) {
  auto item_at = [&](size_t index) {
    return construct.getMapVars()[index].getDefiningOp<omp::MapInfoOp>();
  };
  for (size_t index = construct.getMapVars().size(); index-- > 0;) {
    omp::MapInfoOp part = item_at(index);
    const auto others = llvm::seq(construct.getMapVars().size());
    const auto found = find_if(others, [&](size_t other) {
      return other != index && variable_of(item_at(other)) == variable_of(part);
    });
    if (!part.getPartialMap() || found == others.end()) {
      continue;
    }
    omp::MapInfoOp whole = item_at(*found);
    SmallVector<mlir::Attribute> paths;
    for (const mlir::ArrayAttr each : {whole.getMembersIndexAttr(), part.getMembersIndexAttr()}) {
      llvm::append_range(paths, each ? each.getValue() : ArrayRef<mlir::Attribute>());
    }
    whole.setMembersIndexAttr(mlir::ArrayAttr::get(whole.getContext(), paths));
    whole.getMembersMutable().append(part.getMembers());
    whole->moveBefore(construct);
    if (auto target = dyn_cast<omp::TargetOp>(*construct)) {
      const auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs();
      arguments[index].replaceAllUsesWith(arguments[*found]);
      target.getRegion().eraseArgument(arguments[index].getArgNumber());
    }
    construct.getMapVarsMutable().erase(index);
    part.erase();
  }
}

bool has_own_lower_bounds(hlfir::DeclareOp variable) {
  return variable.getShape() &&
         any_of(fir::factory::getOrigins(variable.getShape()),
                [](Value bound) { return fir::getIntIfConstant(bound) != 1; });
}

bool is_users(Operation* op) {
  auto variable = dyn_cast<hlfir::DeclareOp>(op);
  return variable && variable.getUniqName().getValue().starts_with("_Q");
}

// An associate name may be used again for another shape, and so may the name of a temporary.
bool has_own_storage(hlfir::DeclareOp variable) {
  Operation* source = variable;
  while (isa_and_present<hlfir::DeclareOp, fir::EmboxOp, fir::ConvertOp>(source) &&
         (source == variable || !is_users(source))) {
    source = source->getOperand(0).getDefiningOp();
  }
  return is_users(variable) && isa_and_present<fir::AllocaOp, fir::AllocMemOp>(source);
}

// Those of `sections` stand before it.
Operation* construct_with_copy(Operation* copy) {
  for (Operation* next = copy; next != nullptr; next = next->getNextNode()) {
    if (isa<omp::SectionsOp>(next)) {
      return next;
    }
  }
  return copy->getParentOp();
}

// For `teams`, `single` and `sections`, flang starts the copy of an array that has a descriptor at
// one. By now the program's own subscripts cannot be told from those that count on that.
void refuse_lost_bounds(FuncOp function) {
  llvm::StringSet<> shifted;
  function.walk([&](hlfir::DeclareOp variable) {
    if (has_own_lower_bounds(variable)) {
      shifted.insert(variable.getUniqName());
    } else if (shifted.contains(variable.getUniqName()) && variable.getShape() &&
               has_own_storage(variable)) {
      emitError(construct_with_copy(variable)->getLoc(),
                "flang loses the lower bounds of this construct's copy of '")
          << fir::NameUniquer::deconstruct(variable.getUniqName()).second.name
          << "'; give the clause to `distribute`, `parallel` or `do`, or declare an array in a "
             "`block`";
    }
  });
}

// One team may do all the work.
void run_in_one_team(omp::WorkdistributeOp construct) {
  auto teams = cast<omp::TeamsOp>(construct->getParentOp());
  teams.getNumTeamsLowerMutable().clear();
  teams.getNumTeamsUpperMutable().assign(
      Code(teams).make<mlir::arith::ConstantIntOp>(1, sizeof(int32_t) * CHAR_BIT));
  dissolve(construct);
}

}  // namespace

mlir::LogicalResult prepare_constructs(ModuleOp module, DoConcurrent mapping) {
  llvm::for_each(module.getOps<FuncOp>(), refuse_lost_bounds);
  llvm::for_each(all<omp::TargetOp>(module), replace_outsiders);
  llvm::for_each(all<omp::MapClauseOwningOpInterface>(module), join_parents);
  if (mapping != DoConcurrent::DCMK_None && failed(map_do_concurrent(module, mapping))) {
    return mlir::failure();
  }
  extend_reductions_to_arrays(module);
  llvm::for_each(all<omp::TeamsOp>(module), privatize_loop_variables);
  bind_generic_loops(module);
  for (const omp::WorkdistributeOp construct : all<omp::WorkdistributeOp>(module)) {
    if (construct->getParentOfType<omp::TargetOp>()) {
      run_in_one_team(construct);
    }
  }
  return run_pass(module, flangomp::createAutomapToTargetDataPass());
}

}  // namespace gantry::flang
