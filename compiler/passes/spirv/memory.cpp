// Locals, addresses, loads and stores, in the form that LLVM's SPIR-V back end gets right.
#include <llvm/Analysis/Utils/Local.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/stack_addresses.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The back end keeps an alignment in one signed byte.
constexpr uint64_t kLargestAlignment = 64;

// The type that stands for `type` in memory.
Type* stored_type(Type* type) {
  if (type->isPointerTy()) {
    return Type::getInt64Ty(type->getContext());
  }
  return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type;
}

Value* convert(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType()->isIntegerTy() && type->isIntegerTy()) {
    return builder.CreateZExtOrTrunc(value, type);
  }
  return builder.CreateBitOrPointerCast(value, type);
}

void align_by_hand(AllocaInst* local) {
  const uint64_t alignment = local->getAlign().value();
  if (alignment <= kLargestAlignment) {
    return;
  }
  IRBuilder<> builder(local);
  const uint64_t bytes =
      local->getAllocationSize(local->getDataLayout()).value_or(TypeSize::getZero());
  AllocaInst* room = make_local(builder, ArrayType::get(builder.getInt8Ty(), bytes + alignment));
  room->setAlignment(Align(kLargestAlignment));
  builder.SetInsertPoint(local->getParent()->getFirstNonPHIOrDbgOrAlloca());
  Value* start = builder.CreatePtrToInt(room, builder.getInt64Ty());
  move_local(*local, builder.CreatePtrAdd(
                         room, builder.CreateAnd(builder.CreateNeg(start), alignment - 1)));
}

void simplify(Instruction* instruction) {
  IRBuilder<> builder(instruction);
  const DataLayout& layout = instruction->getDataLayout();
  if (auto* local = dyn_cast<AllocaInst>(instruction)) {
    const uint64_t bytes = local->getAllocationSize(layout).value_or(TypeSize::getZero());
    local->setAllocatedType(plain_storage(local->getContext(), bytes, local->getAlign()));
    local->setOperand(0, builder.getInt32(1));
  } else if (auto* address = dyn_cast<GetElementPtrInst>(instruction)) {
    Value* offset = emitGEPOffset(&builder, layout, address, /*NoAssumptions=*/true);
    replace(address, builder.Insert(GetElementPtrInst::Create(
                         builder.getInt8Ty(), address->getPointerOperand(), offset)));
  } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
    Value* stored = builder.CreateAlignedLoad(
        stored_type(load->getType()), load->getPointerOperand(),
        std::min(load->getAlign(), Align(kLargestAlignment)), load->isVolatile());
    replace(load, convert(builder, stored, load->getType()));
  } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
    Value* value = store->getValueOperand();
    store->setOperand(0, convert(builder, value, stored_type(value->getType())));
    store->setAlignment(std::min(store->getAlign(), Align(kLargestAlignment)));
  } else if (isa<ICmpInst>(instruction) && instruction->getOperand(0)->getType()->isPointerTy()) {
    for (Use& side : instruction->operands()) {
      side.set(builder.CreatePtrToInt(side, builder.getInt64Ty()));
    }
  } else if (isa<FreezeInst>(instruction)) {
    replace(instruction, instruction->getOperand(0));
  }
}

// The back end would make them specialisation constants, with operations that SPIR-V forbids there.
void expand_constant_expressions(Instruction* user) {
  for (Use& use : user->operands()) {
    auto* expression = dyn_cast<ConstantExpr>(use);
    if (expression == nullptr) {
      continue;
    }
    Instruction* expanded = expression->getAsInstruction();
    replace_use(use, [&](IRBuilder<>& builder) { return builder.Insert(expanded); });
    expand_constant_expressions(expanded);
  }
}

// The back end would also make such a constant of a variable's address that is converted to a
// number, unless an instruction stands between the two.
void hide_variable(PtrToIntInst* conversion) {
  if (auto* variable = dyn_cast<GlobalVariable>(conversion->getOperand(0))) {
    IRBuilder<> builder(conversion);
    auto* same = GetElementPtrInst::Create(builder.getInt8Ty(), variable, builder.getInt64(0));
    conversion->setOperand(0, builder.Insert(same));
  }
}

// SPIR-V's pointers have types, which the back end guesses. It guesses well once every address is
// computed in bytes, and memory holds only numbers. Address spaces must have been assigned.
void simplify_memory_accesses(Module& module) {
  for_each(all<AllocaInst>(module), align_by_hand);
  for_each(all(module), expand_constant_expressions);
  for_each(all(module), simplify);
  for_each(all(module), expand_constant_expressions);
  for_each(all<PtrToIntInst>(module), hide_variable);
}
GANTRY_PASS("simplify-memory-accesses", simplify_memory_accesses);

void carry_as_number(PHINode* phi) {
  IRBuilder<> builder(phi);
  PHINode* numbers = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
  for (auto [pointer, block] : zip(phi->incoming_values(), phi->blocks())) {
    builder.SetInsertPoint(block->getTerminator());
    Value* number = builder.getInt64(0);
    if (const int earlier = numbers->getBasicBlockIndex(block); earlier >= 0) {
      number = numbers->getIncomingValue(earlier);
    } else if (!isa<UndefValue, ConstantPointerNull>(pointer.get())) {
      number = builder.Insert(new PtrToIntInst(pointer, numbers->getType()));
      hide_variable(cast<PtrToIntInst>(number));
    }
    numbers->addIncoming(number, block);
  }
  builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
  replace(phi, builder.CreateIntToPtr(numbers, phi->getType()));
}

// The back end guesses types that disagree for the phis of pointers that make-reducible leaves,
// which take undefined values. So in such a function the phis carry numbers.
void lower_pointer_phis(Module& module) {
  for (Function& function : module) {
    std::vector<PHINode*> phis = all<PHINode>(function);
    std::erase_if(phis, [](PHINode* phi) { return !phi->getType()->isPointerTy(); });
    if (any_of(phis,
               [](PHINode* phi) { return any_of(phi->operand_values(), IsaPred<UndefValue>); })) {
      for_each(phis, carry_as_number);
    }
  }
}
GANTRY_PASS("lower-pointer-phis", lower_pointer_phis);

// Tells the runtime the size of the largest local.
void lower_stack_queries(Module& module) {
  uint64_t largest = 1;
  for (AllocaInst* local : all<AllocaInst>(module)) {
    const MDNode* stack = local->getMetadata(kStackMark);
    largest = std::max<uint64_t>(
        largest,
        stack != nullptr
            ? mdconst::extract<ConstantInt>(stack->getOperand(0))->getZExtValue()
            : local->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero()));
  }
  // The optimiser moves some locals to work-group memory.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == kSharedSpace) {
      largest = std::max<uint64_t>(
          largest, module.getDataLayout().getTypeAllocSize(variable.getValueType()));
    }
  }
  for (CallInst* call : calls_of(module.getFunction("__gantry_largest_local"))) {
    replace(call, ConstantInt::get(call->getType(), largest));
  }
}
GANTRY_PASS("lower-stack-queries", lower_stack_queries);

}  // namespace
}  // namespace gantry::passes
