#include "compiler/flang/device/debug_scopes.h"

namespace gantry::flang {

void show_to_debugger(Code& code, Value original, Value address) {
  for (Operation* user : to_vector(original.getUsers())) {
    if (isa<LLVM::DbgDeclareOp>(user)) {
      code.clone(*user)->setOperand(0, address);
    }
  }
}

void give_own_scope(LLVM::LLVMFuncOp function, LLVM::LLVMFuncOp source) {
  const auto scoped = source.getLoc()->findInstanceOf<mlir::FusedLocWith<LLVM::DISubprogramAttr>>();
  if (!scoped) {
    return;
  }
  mlir::MLIRContext* context = function.getContext();
  const LLVM::DISubprogramAttr model = scoped.getMetadata();
  const unsigned line = place_of(function.getLoc()).getLine();
  const auto scope = LLVM::DISubprogramAttr::get(
      context, mlir::DistinctAttr::create(mlir::UnitAttr::get(context)), model.getCompileUnit(),
      model.getFile(), function.getSymNameAttr(), function.getSymNameAttr(), model.getFile(), line,
      line, LLVM::DISubprogramFlags::Definition | LLVM::DISubprogramFlags::LocalToUnit,
      LLVM::DISubroutineTypeAttr::get(context, {}), {}, {});
  function->setLoc(mlir::FusedLoc::get({place_of(function.getLoc())}, scope, context));
  function.getBody().walk([&](Operation* each) { each->setLoc(place_of(each->getLoc())); });
  for (LLVM::DbgDeclareOp declaration : all<LLVM::DbgDeclareOp>(function)) {
    const LLVM::DILocalVariableAttr old = declaration.getVarInfo();
    declaration.setVarInfoAttr(
        LLVM::DILocalVariableAttr::get(scope, old.getName(), old.getFile(), old.getLine(), 0,
                                       old.getAlignInBits(), old.getType(), old.getFlags()));
  }
  for (LLVM::DbgValueOp value : all<LLVM::DbgValueOp>(function)) {
    value.erase();
  }
}

}  // namespace gantry::flang
