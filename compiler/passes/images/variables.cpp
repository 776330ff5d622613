// Lets the host give one address to a variable that several images define.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/client/image_symbols.h"
#include "compiler/passes/images/addresses.h"

namespace gantry::passes {
namespace {

using namespace llvm;

bool has_destructors(const Module& module) {
  return any_of(ArrayRef<StringRef>{"llvm.global_dtors", "__cxa_atexit", "atexit"},
                [&](StringRef name) { return module.getNamedValue(name) != nullptr; });
}

// The CPU's loader runs an image's destructors by itself, with no word to the host. So the first of
// them leads the others back to the image's own copies.
void stop_following_before_destructors(Module& module, ArrayRef<GlobalVariable*> records) {
  constexpr int kFirstToRun = 65535;
  LLVMContext& context = module.getContext();
  Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                        GlobalValue::InternalLinkage, "use_own_copies", module);
  IRBuilder<> builder(BasicBlock::Create(context, "", function));
  for (GlobalVariable* record : records) {
    builder.CreateStore(record->getInitializer()->getOperand(0), record, /*isVolatile=*/true);
  }
  builder.CreateRetVoid();
  appendToGlobalDtors(module, function, kFirstToRun);
}

// A library's code reaches each variable that it exports through an address record. An executable's
// own copy is always the one that the others use, so its code stays direct.
void share_variables(Unit& unit) {
  if (!unit.job.is_library) {
    return;
  }
  Module& module = *unit.module;
  std::vector<GlobalVariable*> shared;
  for (GlobalVariable& variable : module.globals()) {
    if (is_exported(variable) && is_program_state(variable)) {
      shared.push_back(&variable);
    }
  }
  AddressRecords records(unit);
  SmallVector<GlobalVariable*> added;
  for (GlobalVariable* variable : shared) {
    added.push_back(records.add(*variable, variable->getName()));
  }
  if (shared.empty() || !has_destructors(module)) {
    return;
  }
  add_for_host(module, compiler::kHasDestructors,
               ConstantInt::get(Type::getInt64Ty(module.getContext()), 1));
  if (unit.job.vendor == kHost) {
    stop_following_before_destructors(module, added);
  }
}
GANTRY_PASS("share-variables", share_variables);

}  // namespace
}  // namespace gantry::passes
