#include "compiler/flang/host/preparation.h"

#include <flang/Optimizer/OpenMP/Passes.h>
#include <mlir/Pass/PassManager.h>

#include "compiler/flang/host/array_reductions.h"
#include "compiler/flang/host/generic_loops.h"
#include "compiler/flang/host/outsiders.h"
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
  llvm::for_each(all<omp::TargetOp>(module), replace_outsiders);
  llvm::for_each(all<omp::MapClauseOwningOpInterface>(module), join_parents);
  if (mapping != DoConcurrent::DCMK_None && failed(map_do_concurrent(module, mapping))) {
    return mlir::failure();
  }
  extend_reductions_to_arrays(module);
  bind_generic_loops(module);
  for (const omp::WorkdistributeOp construct : all<omp::WorkdistributeOp>(module)) {
    if (construct->getParentOfType<omp::TargetOp>()) {
      run_in_one_team(construct);
    }
  }
  return run_pass(module, flangomp::createAutomapToTargetDataPass());
}

}  // namespace gantry::flang
