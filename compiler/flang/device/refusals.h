// What device code may hold, but no kernel may reach. Only the link can tell which is which, so
// each is left as a use of a symbol that nothing defines, with the error to give.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "compiler/flang/device/flow.h"

namespace gantry::flang {

class Refusals {
 public:
  explicit Refusals(Runtime runtime) : runtime_(runtime) {}

  // In FIR: what needs a polymorphic variable's dynamic type, or a kind that GPUs lack.
  void mark_operations(ModuleOp module);
  // In LLVM's dialect: the procedures and variables that the device may turn out not to have.
  void mark_symbols(ModuleOp module);

  llvm::StringMap<std::string> errors;  // by the symbol's name

 private:
  void add(StringRef symbol, Operation* user, const llvm::Twine& text);

  Runtime runtime_;
};

}  // namespace gantry::flang
