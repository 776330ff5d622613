#include "compiler/flang/device/type_tables.h"

#include "compiler/flang/ir/descriptor.h"
#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {
namespace {

Value without_conversions(Value value) {
  auto conversion = value.getDefiningOp<fir::ConvertOp>();
  return conversion ? without_conversions(conversion.getValue()) : value;
}

void give_copy(fir::CallOp call, mlir::OpOperand& argument) {
  const Value given = without_conversions(argument.get());
  auto type = dyn_cast<fir::BoxType>(fir::unwrapRefType(given.getType()));
  if (!type || type.isAssumedRank() || !isa<fir::RecordType>(fir::getFortranElementType(type)) ||
      isa_and_present<fir::EmboxOp, fir::ReboxOp, fir::AllocaOp>(given.getDefiningOp())) {
    return;
  }
  const bool is_variable = given.getType() != type;
  const int64_t words = descriptor_words(fir::getBoxRank(type));
  FirCode code(call);
  const Value copy = code.local(type);
  const Value is_present = code.make<fir::IsPresentOp>(code.getI1Type(), given);
  code.when(is_present, [&] {
    code.make<fir::StoreOp>(is_variable ? code.make<fir::LoadOp>(given) : given, copy);
    const Value table =
        code.make<fir::TypeDescOp>(mlir::TypeAttr::get(fir::getFortranElementType(type)));
    code.store(code.as_pointer(table), code.as_pointer(copy), words);
  });
  const Value instead = is_variable ? copy : code.make<fir::LoadOp>(copy);
  argument.set(code.convert(code.make<mlir::arith::SelectOp>(is_present, instead, given),
                            argument.get().getType()));
  if (!is_variable) {
    return;
  }
  // The call may have allocated the variable. The original goes back to the host, with its table.
  code.setInsertionPointAfter(call);
  code.when(is_present, [&] {
    for (const int64_t i : llvm::seq(words)) {
      code.store(code.load(code.pointer_type(), code.as_pointer(copy), i), code.as_pointer(given),
                 i);
    }
  });
}

}  // namespace

void use_own_type_tables(ModuleOp module) {
  for (fir::CallOp call : all<fir::CallOp>(module)) {
    if (callee_name(call).starts_with("_FortranA")) {
      for (mlir::OpOperand& argument : call->getOpOperands()) {
        give_copy(call, argument);
      }
    }
  }
}

}  // namespace gantry::flang
