#include "compiler/flang/host/uses.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <llvm/ADT/SetVector.h>

namespace gantry::flang {

// A private copy of a derived type takes the shapes of its components from the original's data.
bool only_lends_shape(mlir::OpOperand& use) {
  auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(use.getOwner());
  if (!construct || construct.numPrivateBlockArgs() == 0) {
    return false;
  }
  const mlir::OperandRange variables = construct.getPrivateVars();
  const size_t index = use.getOperandNumber() - variables.getBeginOperandIndex();
  if (index >= variables.size()) {
    return false;
  }
  auto privatizer = mlir::SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
      construct,
      cast<mlir::SymbolRefAttr>(construct->getAttrOfType<mlir::ArrayAttr>("private_syms")[index]));
  return privatizer.getCopyRegion().empty() &&
         !hlfir::mayHaveAllocatableComponent(privatizer.getType());
}

SmallVector<mlir::OpOperand*> real_uses(Value variable) {
  SmallVector<mlir::OpOperand*> found;
  llvm::SetVector<Value> forms;
  forms.insert(variable);
  for (size_t i = 0; i < forms.size(); ++i) {
    for (mlir::OpOperand& use : forms[i].getUses()) {
      Operation* user = use.getOwner();
      auto store = dyn_cast<fir::StoreOp>(user);
      const bool keeps_descriptor = store && isa<fir::BaseBoxType>(store.getValue().getType()) &&
                                    store.getMemref().getDefiningOp<fir::AllocaOp>() &&
                                    !fir::isPointerType(store.getValue().getType());
      if (isa<hlfir::DeclareOp, fir::EmboxOp, fir::ReboxOp, fir::EmboxCharOp, fir::BoxAddrOp,
              fir::ConvertOp>(user) ||
          (isa<fir::LoadOp>(user) && isa<fir::BaseBoxType>(user->getResult(0).getType()))) {
        forms.insert_range(user->getResults());
      } else if (isa<fir::UnboxCharOp>(user)) {
        forms.insert(user->getResult(0));
      } else if (keeps_descriptor) {
        forms.insert(store.getMemref());
      } else if (!isa<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp, mlir::arith::CmpIOp>(
                     user)) {
        found.push_back(&use);
      }
    }
  }
  return found;
}

bool touches_data(Value variable) {
  return !all_of(real_uses(variable), [](mlir::OpOperand* use) { return only_lends_shape(*use); });
}

std::optional<llvm::StringSet<>> components_named(Value variable) {
  llvm::StringSet<> names;
  for (mlir::OpOperand* use : real_uses(variable)) {
    auto part = dyn_cast<hlfir::DesignateOp>(use->getOwner());
    if (!part || !part.getComponent()) {
      return std::nullopt;
    }
    names.insert(part.getComponentAttr().getValue());
  }
  return names;
}

bool is_only_read(Value scalar) {
  return all_of(real_uses(scalar), [](mlir::OpOperand* use) {
    return isa<fir::LoadOp>(use->getOwner()) || only_lends_shape(*use);
  });
}

bool is_reduced(Value scalar) {
  return any_of(real_uses(scalar), [](mlir::OpOperand* use) {
    auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(use->getOwner());
    return construct && is_contained(construct.getReductionVars(), use->get());
  });
}

bool is_optional(Value variable) {
  return any_of(variable.getUsers(), [](Operation* user) {
    auto declaration = dyn_cast<fir::FortranVariableOpInterface>(user);
    return declaration && declaration.isOptional();
  });
}

}  // namespace gantry::flang
