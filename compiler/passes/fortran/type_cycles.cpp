// The tables of a recursive derived type point to one another, and in PTX an initialiser can name
// only earlier variables. So a constructor stores the pointers that close each cycle.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr StringLiteral kFlangsPrefix = "_Q";

bool leads_to(const Constant& start, const GlobalVariable& goal) {
  SmallPtrSet<const Constant*, 32> seen;
  for (SmallVector<const Constant*> pending = {&start}; !pending.empty();) {
    const Constant* next = pending.pop_back_val();
    if (next == &goal) {
      return true;
    }
    // A variable's one operand is its initialiser.
    if (!isa<Function>(next) && seen.insert(next).second) {
      for (const Value* operand : next->operand_values()) {
        pending.push_back(cast<Constant>(operand));
      }
    }
  }
  return false;
}

class CycleBreaker {
 public:
  explicit CycleBreaker(Module& module) : module_(module), builder_(module.getContext()) {}

  void break_cycles_at(GlobalVariable& table) {
    if (table.hasInitializer() && leads_to(*table.getInitializer(), table)) {
      table.setConstant(false);
      table.setInitializer(without_cycles(*table.getInitializer(), table, {builder_.getInt32(0)}));
    }
  }

 private:
  // `path` leads from the table to this part of its initialiser.
  Constant* without_cycles(Constant& part, GlobalVariable& table, SmallVector<Value*> path) {
    if (!leads_to(part, table)) {
      return &part;
    }
    if (!isa<ConstantAggregate>(part)) {
      enter_constructor();
      builder_.CreateStore(&part, builder_.CreateInBoundsGEP(table.getValueType(), &table, path));
      return Constant::getNullValue(part.getType());
    }
    SmallVector<Constant*> members;
    for (Value* member : part.operand_values()) {
      path.push_back(builder_.getInt32(members.size()));
      members.push_back(without_cycles(*cast<Constant>(member), table, path));
      path.pop_back();
    }
    auto* structure = dyn_cast<StructType>(part.getType());
    return structure != nullptr ? ConstantStruct::get(structure, members)
                                : ConstantArray::get(cast<ArrayType>(part.getType()), members);
  }

  void enter_constructor() {
    if (builder_.GetInsertBlock() != nullptr) {
      return;
    }
    auto* constructor =
        Function::Create(FunctionType::get(builder_.getVoidTy(), false),
                         GlobalValue::InternalLinkage, "close_type_cycles", module_);
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", constructor));
    builder_.SetInsertPoint(builder_.CreateRetVoid());
    appendToGlobalCtors(module_, constructor, /*Priority=*/1);
  }

  Module& module_;
  IRBuilder<> builder_;
};

void break_type_cycles(Module& module) {
  // The list of constructors is a variable too, and is made anew when one is added.
  std::vector<GlobalVariable*> tables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getName().starts_with(kFlangsPrefix)) {
      tables.push_back(&variable);
    }
  }
  CycleBreaker breaker(module);
  for (GlobalVariable* table : tables) {
    breaker.break_cycles_at(*table);
  }
}
GANTRY_PASS("break-type-cycles", break_type_cycles);

}  // namespace
}  // namespace gantry::passes
