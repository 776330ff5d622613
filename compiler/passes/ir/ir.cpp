#include "compiler/passes/ir/ir.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Local.h>

namespace gantry::passes {

using namespace llvm;

bool is_kernel(const Function& function) {
  return function.hasKernelCallingConv();
}

std::vector<Function*> kernels(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration()) {
      found.push_back(&function);
    }
  }
  return found;
}

std::vector<CallInst*> calls_of(Function* function) {
  std::vector<CallInst*> calls;
  if (function == nullptr) {
    return calls;
  }
  for (Use& use : function->uses()) {
    if (auto* call = dyn_cast<CallInst>(use.getUser()); call != nullptr && call->isCallee(&use)) {
      calls.push_back(call);
    }
  }
  return calls;
}

FunctionSet reachable_from(Function& root) {
  FunctionSet found = {&root};
  std::vector<Function*> pending = {&root};
  while (!pending.empty()) {
    Function* function = pending.back();
    pending.pop_back();
    for (Instruction& instruction : instructions(function)) {
      for (Value* operand : instruction.operands()) {
        if (auto* next = dyn_cast<Function>(operand); next && found.insert(next).second) {
          pending.push_back(next);
        }
      }
    }
  }
  return found;
}

bool is_recursive(Function& function) {
  const FunctionSet below = reachable_from(function);
  return any_of(calls_of(&function),
                [&](CallInst* call) { return below.contains(call->getFunction()); });
}

void inline_always(Function& function) {
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
}

void spill_undominated_values(Function& function) {
  const DominatorTree tree(function);
  for (Instruction* value : all(function)) {
    if (any_of(value->uses(), [&](const Use& use) { return !tree.dominates(value, use); })) {
      DemoteRegToStack(*value);
    }
  }
}

void replace(Instruction* instruction, Value* value) {
  if (!instruction->use_empty()) {
    instruction->replaceAllUsesWith(value);
  }
  instruction->eraseFromParent();
}

AllocaInst* make_local(IRBuilder<>& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Function* append_parameter(Function& function, Type* type) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(type);
  Function* longer =
      Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                       function.getLinkage(), function.getAddressSpace(), "", function.getParent());
  longer->copyAttributesFrom(&function);
  longer->takeName(&function);
  longer->splice(longer->begin(), &function);
  for (Argument& argument : function.args()) {
    argument.replaceAllUsesWith(longer->getArg(argument.getArgNo()));
  }
  function.replaceAllUsesWith(longer);
  function.eraseFromParent();
  return longer;
}

std::string describe(const GlobalValue& symbol) {
  SmallVector<StringRef> parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(symbol.getName(), &parts)) {
    return fmt::format("the target region in '{}' at line {}", demangle(parts[1]), parts[2].str());
  }
  // The optimiser names its copies with a suffix.
  return fmt::format("'{}'", demangle(symbol.getName().split('.').first));
}

}  // namespace gantry::passes
