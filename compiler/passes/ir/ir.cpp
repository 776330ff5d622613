#include "compiler/passes/ir/ir.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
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

bool may_be_called_indirectly(const Function& function) {
  return !is_kernel(function) &&
         function.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                                  /*IgnoreAssumeLikeCalls=*/true, /*IngoreLLVMUsed=*/true);
}

FunctionSet runnable_from(Function& root, function_ref<bool(const Function&)> stops) {
  SetVector<Function*> found;
  found.insert(&root);
  bool has_indirect_call = false;
  for (size_t i = 0; i < found.size(); ++i) {
    if (stops && stops(*found[i])) {
      continue;
    }
    for (Instruction& instruction : instructions(found[i])) {
      for (Value* operand : instruction.operands()) {
        if (auto* next = dyn_cast<Function>(operand)) {
          found.insert(next);
        }
      }
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && call->isIndirectCall() && !std::exchange(has_indirect_call, true)) {
        found.insert_range(
            make_pointer_range(make_filter_range(*root.getParent(), may_be_called_indirectly)));
      }
    }
  }
  return {from_range, found};
}

FunctionSet leading_to(Module& module, function_ref<bool(Function&)> is_wanted) {
  SetVector<Function*> found;
  found.insert_range(make_pointer_range(make_filter_range(module, is_wanted)));
  bool has_indirect_callers = false;
  for (size_t i = 0; i < found.size(); ++i) {
    for (User* user : found[i]->users()) {
      if (auto* instruction = dyn_cast<Instruction>(user)) {
        found.insert(instruction->getFunction());
      }
    }
    if (may_be_called_indirectly(*found[i]) && !std::exchange(has_indirect_callers, true)) {
      for (CallInst* call : all<CallInst>(module)) {
        if (call->isIndirectCall()) {
          found.insert(call->getFunction());
        }
      }
    }
  }
  return {from_range, found};
}

StringRef callee_name(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const auto* callee = call != nullptr ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

std::vector<CallInst*> calls_named(Module& module, StringRef prefix) {
  std::vector<CallInst*> calls;
  for (Function& function : module) {
    if (function.getName().starts_with(prefix)) {
      append_range(calls, calls_of(&function));
    }
  }
  return calls;
}

std::optional<std::vector<Use*>> accesses_through(Value& pointer) {
  std::vector<Use*> accesses;
  SetVector<Value*> addresses;
  addresses.insert(&pointer);
  for (size_t i = 0; i < addresses.size(); ++i) {
    for (Use& use : addresses[i]->uses()) {
      User* user = use.getUser();
      if (isa<AddrSpaceCastOperator, GEPOperator>(user)) {
        addresses.insert(user);
      } else if (isa<LoadInst, CallInst>(user) ||
                 (isa<StoreInst>(user) && use.getOperandNo() == 1) ||
                 (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && use.getOperandNo() == 0)) {
        accesses.push_back(&use);
      } else {
        return std::nullopt;
      }
    }
  }
  return accesses;
}

bool is_on_stack(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value* object) {
    const auto* parameter = dyn_cast<Argument>(object);
    return isa<AllocaInst>(object) || (parameter != nullptr && parameter->hasByValAttr());
  });
}

bool is_recursive(Function& function) {
  const FunctionSet below = reachable_from(function);
  return any_of(calls_of(&function),
                [&](CallInst* call) { return below.contains(call->getFunction()); });
}

void allow_optimization(Function& function) {
  if (function.hasOptNone()) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
  }
}

void inline_always(Function& function) {
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
}

void forget_inferred_effects(Function& function) {
  for (Function* caller :
       leading_to(*function.getParent(), [&](Function& each) { return &each == &function; })) {
    for (auto kind : {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
                      Attribute::WillReturn, Attribute::Speculatable}) {
      caller->removeFnAttr(kind);
      for (CallInst* call : calls_of(caller)) {
        call->removeFnAttr(kind);
      }
    }
    caller->setConvergent();
  }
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

void replace_use(Use& use, function_ref<Value*(IRBuilder<>&)> make) {
  auto* phi = dyn_cast<PHINode>(use.getUser());
  if (phi == nullptr) {
    IRBuilder<> builder(cast<Instruction>(use.getUser()));
    use.set(make(builder));
    return;
  }
  // Several edges from one block must all bring the same value.
  BasicBlock* from = phi->getIncomingBlock(use);
  IRBuilder<> builder(from->getTerminator());
  phi->setIncomingValueForBlock(from, make(builder));
}

AllocaInst* make_local(IRBuilder<>& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void copy_to_local(Argument& parameter) {
  Function& function = *parameter.getParent();
  Type* type = parameter.getPointeeInMemoryValueType();
  const MaybeAlign alignment = parameter.getParamAlign();
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* copy = make_local(builder, type);
  copy->setAlignment(std::max(copy->getAlign(), alignment.valueOrOne()));
  parameter.replaceAllUsesWith(copy);
  const uint64_t bytes = function.getDataLayout().getTypeAllocSize(type);
  if (!parameter.hasStructRetAttr()) {
    builder.CreateMemCpy(copy, copy->getAlign(), &parameter, alignment, bytes);
    return;
  }
  for (ReturnInst* end : all<ReturnInst>(function)) {
    IRBuilder<>(end).CreateMemCpy(&parameter, alignment, copy, copy->getAlign(), bytes);
  }
}

BasicBlock* split_off_locals(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  BasicBlock* rest = entry.splitBasicBlock(entry.begin());
  for (AllocaInst* local : all<AllocaInst>(function)) {
    local->moveBefore(entry.getTerminator()->getIterator());
  }
  return rest;
}

Function* make_function(Function& model, const Twine& name, Type* result,
                        ArrayRef<Type*> parameters) {
  Function* function = Function::Create(FunctionType::get(result, parameters, false),
                                        Function::InternalLinkage, name, model.getParent());
  for (const char* kind : {"target-cpu", "target-features", "denormal-fp-math",
                           "denormal-fp-math-f32", "no-builtins"}) {
    if (model.hasFnAttribute(kind)) {
      function->addFnAttr(model.getFnAttribute(kind));
    }
  }
  if (model.nullPointerIsDefined()) {
    function->addFnAttr(Attribute::NullPointerIsValid);
  }
  function->setConvergent();
  function->setDoesNotThrow();
  BasicBlock::Create(model.getContext(), "", function);
  return function;
}

CallInst* call_runtime(IRBuilder<>& builder, StringRef name, Type* result,
                       ArrayRef<Value*> arguments) {
  const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setConvergent();
  function->setDoesNotThrow();
  // In a function with debug information, a call that may be inlined must have a place.
  DISubprogram* scope = builder.GetInsertBlock()->getParent()->getSubprogram();
  if (scope != nullptr && !builder.getCurrentDebugLocation()) {
    builder.SetCurrentDebugLocation(DILocation::get(builder.getContext(), 0, 0, scope));
  }
  return builder.CreateCall(callee, arguments);
}

Value* ask_runtime(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments) {
  return builder.CreateIsNotNull(call_runtime(builder, name, builder.getInt32Ty(), arguments));
}

Function* move_body(Function& function, FunctionType* type) {
  Function* anew = Function::Create(type, function.getLinkage(), function.getAddressSpace(), "",
                                    function.getParent());
  anew->copyAttributesFrom(&function);
  anew->copyMetadata(&function, 0);
  anew->takeName(&function);
  anew->splice(anew->begin(), &function);
  return anew;
}

Function* append_parameter(Function& function, Type* type, Type* new_result) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(type);
  Type* result = new_result != nullptr ? new_result : function.getReturnType();
  Function* longer = move_body(function, FunctionType::get(result, parameters, false));
  for (Argument& argument : function.args()) {
    argument.replaceAllUsesWith(longer->getArg(argument.getArgNo()));
  }
  function.replaceAllUsesWith(longer);
  function.eraseFromParent();
  return longer;
}

CallInst* append_argument(CallInst* call, Value* argument) {
  SmallVector<Value*> arguments(call->args());
  arguments.push_back(argument);
  auto* callee = cast<Function>(call->getCalledOperand());
  CallInst* longer = IRBuilder<>(call).CreateCall(callee, arguments);
  longer->setCallingConv(callee->getCallingConv());
  replace(call, longer);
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
