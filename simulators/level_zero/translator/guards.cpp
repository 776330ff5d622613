// Keeps ordinary instructions from doing on a CPU what they could not do on a GPU.
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <vector>

#include "simulators/level_zero/translator/lowering.h"

namespace gantry::sim::ze {
namespace {

using abi::Access;
using llvm::Value;

bool stays_inside_own_variable(const Value* pointer, llvm::Type* type,
                               const llvm::DataLayout& layout) {
  llvm::APInt offset(64, 0);
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  if (variable == nullptr || offset.isNegative()) {
    return false;
  }
  std::optional<llvm::TypeSize> size = variable->getAllocationSize(layout);
  return size && offset.getZExtValue() + layout.getTypeStoreSize(type) <= *size;
}

template <class LoadOrStore>
void guard_access(Builder& builder, LoadOrStore& instruction, llvm::Type* type, Access access) {
  Value* pointer = instruction.getPointerOperand();
  if (!stays_inside_own_variable(pointer, type, instruction.getDataLayout())) {
    Value* storage =
        reach(builder, pointer, type, instruction.isSimple() ? access : Access::kSynchronise);
    instruction.setOperand(LoadOrStore::getPointerOperandIndex(), storage);
    if (!instruction.isAtomic()) {
      instruction.setAlignment(llvm::Align(1));
    }
  }
}

void guard_block_access(Builder& builder, llvm::MemIntrinsic& call) {
  Value* bytes = call.getLength();
  Value* to = reach(builder, call.getRawDest(), bytes, Access::kWrite);
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    Value* from = reach(builder, copy->getRawSource(), bytes, Access::kRead);
    builder.CreateMemMove(to, {}, from, {}, bytes);
  } else {
    builder.CreateMemSet(to, llvm::cast<llvm::MemSetInst>(call).getValue(), bytes, {});
  }
  call.eraseFromParent();
}

void guard_call(Builder& builder, llvm::CallInst& call) {
  call.setTailCall(false);
  if (call.isIndirectCall()) {
    call_driver(builder, abi::kCheckCall, builder.getVoidTy(),
                {to_word(builder, call.getCalledOperand())});
  }
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    if (llvm::Type* copied = call.getParamByValType(index)) {
      Value* pointer = call.getArgOperand(index);
      Value* storage = reach(builder, pointer, copied, Access::kRead);
      call.setArgOperand(index, builder.CreateAddrSpaceCast(storage, pointer->getType()));
    }
  }
}

// A GPU gives some value where a CPU would raise SIGFPE.
void guard_division(Builder& builder, llvm::Instruction& division) {
  llvm::Type* type = division.getType();
  Value* divisor = division.getOperand(1);
  Value* raises = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv ||
      division.getOpcode() == llvm::Instruction::SRem) {
    Value* least =
        llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    Value* overflows =
        builder.CreateAnd(builder.CreateICmpEQ(division.getOperand(0), least),
                          builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type)));
    raises = builder.CreateOr(raises, overflows);
  }
  division.setOperand(1, builder.CreateSelect(raises, llvm::ConstantInt::get(type, 1), divisor));
}

void guard(llvm::Instruction& instruction) {
  Builder builder(&instruction);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    guard_access(builder, *load, load->getType(), Access::kRead);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    guard_access(builder, *store, store->getValueOperand()->getType(), Access::kWrite);
  } else if (auto* block_access = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    guard_block_access(builder, *block_access);
  } else if (instruction.isLifetimeStartOrEnd()) {
    instruction.eraseFromParent();
  } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    guard_call(builder, *call);
  } else if (instruction.isIntDivRem()) {
    guard_division(builder, instruction);
  } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
    call_driver(builder, abi::kTrap, builder.getVoidTy());
  }
}

// Where a work-item could run on for ever, or use up its stack.
std::vector<llvm::Instruction*> places_to_tick(llvm::Function& function) {
  std::vector<llvm::Instruction*> places{&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  for (auto [from, to] : back_edges) {
    places.push_back(const_cast<llvm::Instruction*>(from->getTerminator()));
  }
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && !variable->isStaticAlloca()) {
      places.push_back(variable->getNextNode());
    }
  }
  return places;
}

}  // namespace

void guard_instructions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) {
      continue;
    }
    auto instructions = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)));
    for (llvm::Instruction* place : places_to_tick(function)) {
      Builder builder(place);
      call_driver(builder, abi::kTick, builder.getVoidTy());
    }
    for (llvm::Instruction* instruction : instructions) {
      guard(*instruction);
    }
  }
}

}  // namespace gantry::sim::ze
