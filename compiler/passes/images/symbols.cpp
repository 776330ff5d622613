#include "compiler/passes/images/symbols.h"

namespace gantry::passes {
namespace {

using namespace llvm;

void add_symbols(Value& value, SymbolSet& found) {
  if (auto* symbol = dyn_cast<GlobalValue>(&value)) {
    found.insert(symbol);
  } else if (isa<ConstantExpr, ConstantAggregate>(value)) {
    for (Value* part : cast<Constant>(value).operands()) {
      add_symbols(*part, found);
    }
  }
}

template <class Kind = Instruction>
std::vector<Kind*> code_of(const SymbolSet& symbols) {
  std::vector<Kind*> found;
  for (GlobalValue* symbol : symbols) {
    if (auto* function = dyn_cast<Function>(symbol)) {
      append_range(found, all<Kind>(*function));
    }
  }
  return found;
}

LoadInst* as_load(Value* value) {
  return dyn_cast<LoadInst>(value->stripPointerCasts());
}

// Clang reads the table from the very value that it passes as `this`. A call that a program spells
// out, such as object->table[0](object), evaluates the object twice.
bool is_virtual(CallBase& call) {
  LoadInst* callee = as_load(call.getCalledOperand());
  LoadInst* table = callee != nullptr
                        ? as_load(callee->getPointerOperand()->stripInBoundsConstantOffsets())
                        : nullptr;
  return table != nullptr && is_contained(call.args(), table->getPointerOperand()) &&
         !isa<Constant, AllocaInst>(table->getPointerOperand()->stripPointerCasts());
}

// A task's body is passed a function of clang's that finds its private variables.
bool finds_private_variables(CallBase& call) {
  constexpr unsigned kParameter = 3;
  const Function& body = *call.getFunction();
  LoadInst* callee = as_load(call.getCalledOperand());
  if (callee == nullptr || !body.getName().contains("omp_outlined") ||
      body.arg_size() <= kParameter || !body.getArg(0)->getType()->isIntegerTy()) {
    return false;
  }
  return any_of(body.getArg(kParameter)->users(), [&](const User* user) {
    return isa<StoreInst>(user) && user->getOperand(1) == callee->getPointerOperand();
  });
}

bool is_for_runtime(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName().starts_with("__kmpc_");
}

}  // namespace

SymbolSet symbols_in(Value& value) {
  SymbolSet found;
  add_symbols(value, found);
  return found;
}

SymbolSet reach(ArrayRef<GlobalValue*> roots) {
  SymbolSet found(from_range, roots);
  auto add_operands = [&](User& user) {
    for (Value* operand : user.operands()) {
      add_symbols(*operand, found);
    }
  };
  for (size_t next = 0; next < found.size(); ++next) {
    if (auto* function = dyn_cast<Function>(found[next])) {
      for_each(instructions(function), add_operands);
    } else {
      add_operands(*found[next]);
    }
  }
  return found;
}

SymbolSet live_symbols(const Unit& unit) {
  std::vector<GlobalValue*> roots;
  for (GlobalValue& symbol : unit.module->global_values()) {
    // The CPU device's code has offload entries of its own, which nothing reads.
    const bool is_for_compiler = symbol.getName() == "llvm.compiler.used" ||
                                 symbol.getName().contains("offloading.entry") ||
                                 is_virtual_table(symbol);
    if ((is_exported(symbol) && !is_for_compiler) || unit.job.keeps_all_symbols ||
        unit.required_symbols.contains(symbol.getName().str())) {
      roots.push_back(&symbol);
    }
  }
  return reach(roots);
}

bool is_exported(const GlobalValue& symbol) {
  return !symbol.isDeclarationForLinker() && !symbol.hasLocalLinkage() &&
         !symbol.hasHiddenVisibility() && !symbol.canBeOmittedFromSymbolTable();
}

bool is_program_state(const GlobalVariable& variable) {
  // Clang makes a local that has an `allocate` clause a global that starts as poison.
  if (!variable.hasInitializer() || isa<PoisonValue>(variable.getInitializer())) {
    return false;
  }
  const StringRef name = variable.getName();
  return !variable.isConstant() && !variable.isThreadLocal() && !variable.hasAppendingLinkage() &&
         variable.getAddressSpace() != kSharedSpace && !name.starts_with(kOffloadingPrefix) &&
         !name.starts_with("__gantry_") && !name.contains("gomp_critical_user");
}

bool is_virtual_table(const GlobalValue& symbol) {
  return symbol.getName().starts_with("_ZT");
}

Function* indirect_function_of(GlobalValue& entry) {
  auto* variable = dyn_cast<GlobalVariable>(&entry);
  if (variable == nullptr || !variable->hasInitializer() ||
      !entry.getName().starts_with(kOffloadingPrefix)) {
    return nullptr;
  }
  return dyn_cast<Function>(variable->getInitializer()->stripPointerCastsAndAliases());
}

std::vector<GlobalVariable*> indirect_entries(Module& module) {
  std::vector<GlobalVariable*> entries;
  for (GlobalVariable& variable : module.globals()) {
    if (indirect_function_of(variable) != nullptr) {
      entries.push_back(&variable);
    }
  }
  return entries;
}

SetVector<Function*> pointed_to_by(const SymbolSet& users) {
  SymbolSet named;
  for (GlobalValue* user : users) {
    auto* variable = dyn_cast<GlobalVariable>(user);
    if (variable != nullptr && variable->hasInitializer() && !variable->hasAppendingLinkage()) {
      add_symbols(*variable->getInitializer(), named);
    }
  }
  for (Instruction* instruction : code_of(users)) {
    const auto* call = dyn_cast<CallBase>(instruction);
    for (Use& operand : instruction->operands()) {
      if (!is_for_runtime(*instruction) && (call == nullptr || !call->isCallee(&operand))) {
        add_symbols(*operand, named);
      }
    }
  }
  SetVector<Function*> functions;
  for (GlobalValue* symbol : named) {
    auto* function = dyn_cast_or_null<Function>(symbol->getAliaseeObject());
    if (function != nullptr && !is_kernel(*function) &&
        !function->getName().contains("omp_task_")) {
      functions.insert(function);
    }
  }
  return functions;
}

std::vector<CallBase*> pointer_calls(const SymbolSet& users) {
  std::vector<CallBase*> calls = code_of<CallBase>(users);
  std::erase_if(calls, [](CallBase* call) {
    return !call->isIndirectCall() || is_virtual(*call) || finds_private_variables(*call);
  });
  return calls;
}

bool has_virtual_call(const SymbolSet& users) {
  return any_of(code_of<CallBase>(users), [](CallBase* call) { return is_virtual(*call); });
}

}  // namespace gantry::passes
