#include "compiler/flang/ir/fir_code.h"

#include <mlir/Dialect/SCF/IR/SCF.h>

namespace gantry::flang {

Value FirCode::convert(Value value, Type type) {
  return value.getType() == type ? value : make<fir::ConvertOp>(type, value);
}

Value FirCode::local(Type type) {
  return flangs_builder().createTemporary(location, type);
}

Value FirCode::local_words(ArrayRef<Value> words) {
  const int64_t count = std::max<int64_t>(std::ssize(words), 1);
  const Value pointer = as_pointer(local(fir::SequenceType::get({count}, getI64Type())));
  for (auto [index, each] : enumerate(words)) {
    store(each, pointer, static_cast<int64_t>(index));
  }
  return pointer;
}

Value FirCode::text(const std::string& characters) {
  fir::FirOpBuilder builder = flangs_builder();
  return as_word(
      fir::getBase(fir::factory::createStringLiteral(builder, location, characters + '\0')));
}

Value FirCode::address_of(FuncOp function) {
  return as_word(
      make<fir::AddrOfOp>(function.getFunctionType(), mlir::SymbolRefAttr::get(function)));
}

// The address of the second element of an array at zero.
Value FirCode::size_of(Type type) {
  const Type array = fir::SequenceType::get({fir::SequenceType::getUnknownExtent()}, type);
  return as_word(make<fir::CoordinateOp>(
      fir::ReferenceType::get(type), make<fir::ZeroOp>(fir::ReferenceType::get(array)), word(1)));
}

void FirCode::when(Value condition, function_ref<void()> body) {
  auto choice = make<fir::IfOp>(condition, false);
  const InsertionGuard guard(*this);
  setInsertionPointToStart(&choice.getThenRegion().front());
  body();
}

FuncOp FirCode::begin_function(const llvm::Twine& name, mlir::TypeRange parameters,
                               mlir::TypeRange results) {
  setInsertionPointToEnd(module.getBody());
  auto function = make<FuncOp>(unused_name(module, name), getFunctionType(parameters, results));
  function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(getContext(), LLVM::Linkage::Internal));
  setInsertionPointToStart(function.addEntryBlock());
  return function;
}

// What holds the construct may allow only one block, and the construct may have several.
void dissolve(Operation* construct) {
  Code code(construct);
  mlir::Region& region = code.make<mlir::scf::ExecuteRegionOp>(mlir::TypeRange()).getRegion();
  region.takeBody(construct->getRegion(0));
  region.front().eraseArguments(0, region.getNumArguments());
  for (omp::TerminatorOp end : to_vector(region.getOps<omp::TerminatorOp>())) {
    Code(end).make<mlir::scf::YieldOp>();
    end.erase();
  }
  construct->erase();
}

}  // namespace gantry::flang
