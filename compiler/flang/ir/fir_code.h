// Writes code into a function that is still in FIR, flang's own dialect.
#pragma once

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

using mlir::func::FuncOp;

class FirCode : public Code {
 public:
  using Code::Code;

  // For flang's own helpers. It writes at the same place.
  fir::FirOpBuilder flangs_builder() { return {*this, module.getOperation()}; }

  // Between integers and addresses of any dialect.
  Value convert(Value value, Type type);
  Value as_word(Value value) { return convert(value, getI64Type()); }
  Value as_pointer(Value value) { return convert(value, pointer_type()); }

  Value local(Type type);
  // A pointer to a new local that holds these words.
  Value local_words(ArrayRef<Value> words);
  // Words, with the addresses of a C string and of a function.
  Value text(const std::string& characters);
  Value address_of(FuncOp function);
  Value size_of(Type type);

  void when(Value condition, function_ref<void()> body);

  // Starts a new function that only this module can call, and goes on writing there.
  FuncOp begin_function(const llvm::Twine& name, mlir::TypeRange parameters,
                        mlir::TypeRange results = {});
  void call(FuncOp function, ValueRange arguments) { make<fir::CallOp>(function, arguments); }
  using Code::call;
};

// Empty for a call through a pointer.
inline StringRef callee_name(fir::CallOp call) {
  return call.getCalleeAttr() ? call.getCalleeAttr().getLeafReference().getValue() : "";
}

// Puts the code of a construct in its place. Its arguments have no uses left.
void dissolve(Operation* construct);

}  // namespace gantry::flang
