#include "compiler/flang/ir/code.h"

namespace gantry::flang {

mlir::FileLineColLoc place_of(mlir::Location location) {
  const auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  return place ? place : mlir::FileLineColLoc::get(location.getContext(), "unknown", 0, 0);
}

std::string unused_name(ModuleOp module, const llvm::Twine& name) {
  std::string chosen = name.str();
  for (int number = 1; module.lookupSymbol(chosen) != nullptr; ++number) {
    chosen = (name + "_" + llvm::Twine(number)).str();
  }
  return chosen;
}

Code::Code(Operation* place)
    : OpBuilder(place), location(place->getLoc()), module(place->getParentOfType<ModuleOp>()) {}

Value Code::resize(Value integer, Type type) {
  if (integer.getType() == type) {
    return integer;
  }
  if (integer.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth()) {
    return make<LLVM::SExtOp>(type, integer);
  }
  return make<LLVM::TruncOp>(type, integer);
}

Value Code::is_not_zero(Value integer) {
  return make<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, integer, constant(integer.getType(), 0));
}

Value Code::trip_count(Value first, Value last, Value step) {
  const Value falls = less(step, word(0));
  const Value low = select(falls, last, first);
  const Value high = select(falls, first, last);
  const Value steps = divide(subtract(high, low), select(falls, subtract(word(0), step), step));
  return select(less(high, low), word(0), add(steps, word(1)));
}

Value Code::word_at(Value pointer, int64_t index) {
  if (index == 0) {
    return pointer;
  }
  const LLVM::GEPArg offset = static_cast<int32_t>(index);
  return make<LLVM::GEPOp>(pointer.getType(), getI64Type(), pointer, ArrayRef(offset),
                           LLVM::GEPNoWrapFlags::inbounds);
}

Value Code::load(Type type, Value pointer, int64_t index) {
  return make<LLVM::LoadOp>(type, word_at(pointer, index));
}

void Code::store(Value value, Value pointer, int64_t index) {
  make<LLVM::StoreOp>(value, word_at(pointer, index));
}

Value Code::call(StringRef name, Type result, ValueRange arguments) {
  const auto type = LLVM::LLVMFunctionType::get(
      result ? result : LLVM::LLVMVoidType::get(getContext()), to_vector(arguments.getTypes()));
  return call_with_type(name, type, arguments);
}

Value Code::call_with_type(StringRef name, LLVM::LLVMFunctionType type, ValueRange arguments) {
  if (module.lookupSymbol(name) == nullptr) {
    const InsertionGuard guard(*this);
    setInsertionPointToEnd(module.getBody());
    LLVM::LLVMFuncOp::create(*this, getUnknownLoc(), name, type);
  }
  return make<LLVM::CallOp>(type, name, arguments).getResult();
}

Value Code::zeros(StringRef name, int64_t words, LLVM::Linkage linkage) {
  // On AMD's GPUs, variables have an address space of their own.
  const auto space =
      dyn_cast_or_null<mlir::IntegerAttr>(mlir::DataLayout(module).getGlobalMemorySpace());
  auto variable = module.lookupSymbol<LLVM::GlobalOp>(name);
  if (!variable) {
    const InsertionGuard guard(*this);
    setInsertionPointToEnd(module.getBody());
    variable = LLVM::GlobalOp::create(
        *this, getUnknownLoc(), LLVM::LLVMArrayType::get(getI64Type(), words), false, linkage, name,
        getZeroAttr(mlir::RankedTensorType::get({words}, getI64Type())), kWordBytes,
        space ? space.getValue().getZExtValue() : 0);
  }
  const Value address = make<LLVM::AddressOfOp>(variable);
  return address.getType() == pointer_type() ? address
                                             : make<LLVM::AddrSpaceCastOp>(pointer_type(), address);
}

}  // namespace gantry::flang
