// Atomics in the host's memory, for which Ponte Vecchio and Arc A have no instruction: the driver
// aborts the process. Any pointer may lead there, so each atomic asks the device runtime whether
// its address needs a lock. If it does, ordinary loads and stores under that lock take its place.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/spirv/spirv.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr AtomicOrdering kRelaxed = AtomicOrdering::Monotonic;

// Null for a fence.
Value* address_of(Instruction& atomic) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    return update->getPointerOperand();
  }
  auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  return swap != nullptr ? swap->getPointerOperand() : getLoadStorePointerOperand(&atomic);
}

// Gives the atomic's result, or null for a store. The fences take it past the GPU's caches.
Value* perform_plainly(IRBuilder<>& builder, Instruction& atomic) {
  Value* address = address_of(atomic);
  auto load = [&](Type* type) { return builder.CreateLoad(type, address, /*isVolatile=*/true); };
  auto store = [&](Value* value) { builder.CreateStore(value, address, /*isVolatile=*/true); };

  builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
  Value* result = nullptr;
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    result = load(update->getType());
    store(buildAtomicRMWValue(update->getOperation(), builder, result, update->getValOperand()));
  } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    Value* found = load(swap->getCompareOperand()->getType());
    Value* matches = builder.CreateICmpEQ(found, swap->getCompareOperand());
    // A failed exchange must not store, or it could undo a store of the host's.
    Instruction* next = &*builder.GetInsertPoint();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(matches, next, /*Unreachable=*/false));
    store(swap->getNewValOperand());
    builder.SetInsertPoint(next);
    result = found;
  } else if (auto* write = dyn_cast<StoreInst>(&atomic)) {
    store(write->getValueOperand());
  } else {
    result = load(atomic.getType());
  }
  builder.CreateFence(AtomicOrdering::SequentiallyConsistent);
  return result;
}

// Lanes in lockstep leave a loop together, so the lane that gets the lock must release it inside
// the loop in which its neighbours wait. Intel's compiler would move that part out if it knew that
// only the holder leaves. So the loop ends on a value that both ways read from the lock.
Value* perform_under_lock(IRBuilder<>& builder, Instruction& atomic, Value* lock_address) {
  const SyncScope::ID device = builder.getContext().getOrInsertSyncScopeID("device");
  Value* lock = builder.CreateIntToPtr(lock_address, builder.getPtrTy(kGlobalSpace));
  auto exchange = [&](uint32_t value) {
    return builder.CreateAtomicRMW(AtomicRMWInst::Xchg, lock, builder.getInt32(value), {}, kRelaxed,
                                   device);
  };
  Instruction* end = &*builder.GetInsertPoint();
  BasicBlock* loop = end->getParent()->splitBasicBlock(end);
  BasicBlock* latch = loop->splitBasicBlock(end);
  BasicBlock* after = latch->splitBasicBlock(end);

  builder.SetInsertPoint(loop->getTerminator());
  Value* was_held = exchange(1);
  BasicBlock* holding = BasicBlock::Create(builder.getContext(), "", loop->getParent(), latch);
  ReplaceInstWithInst(loop->getTerminator(),
                      BranchInst::Create(holding, latch, builder.CreateIsNull(was_held)));

  builder.SetInsertPoint(BranchInst::Create(latch, holding));
  Value* result = perform_plainly(builder, atomic);
  Value* two = builder.CreateAdd(exchange(0), builder.getInt32(1));
  BasicBlock* released = builder.GetInsertBlock();

  builder.SetInsertPoint(latch->getTerminator());
  auto merge = [&](Value* of_holder, Value* of_others) {
    PHINode* phi = builder.CreatePHI(of_holder->getType(), 2);
    phi->addIncoming(of_holder, released);
    phi->addIncoming(of_others, loop);
    return phi;
  };
  if (result != nullptr) {
    result = merge(result, Constant::getNullValue(result->getType()));
  }
  Value* is_done = builder.CreateICmpEQ(merge(two, was_held), builder.getInt32(2));
  ReplaceInstWithInst(latch->getTerminator(), BranchInst::Create(after, loop, is_done));
  builder.SetInsertPoint(end);
  return result;
}

void guard(Instruction& atomic, Function& lock_for) {
  IRBuilder<> builder(&atomic);
  CallInst* lock = builder.CreateCall(
      &lock_for, builder.CreatePtrToInt(address_of(atomic), builder.getInt64Ty()));
  lock->setCallingConv(lock_for.getCallingConv());
  Instruction* end_of_plain = nullptr;
  Instruction* end_of_native = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(lock), &atomic, &end_of_plain,
                                &end_of_native);

  builder.SetInsertPoint(end_of_plain);
  Value* plain = isa<LoadInst>(atomic) ? perform_plainly(builder, atomic)
                                       : perform_under_lock(builder, atomic, lock);
  builder.SetInsertPoint(end_of_native);
  Value* native = builder.Insert(atomic.clone());
  if (plain == nullptr) {
    atomic.eraseFromParent();
    return;
  }

  // The back end has no phi of a record, so the two ways meet with the value that they found.
  auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  if (swap != nullptr) {
    native = builder.CreateExtractValue(native, 0);
  }
  builder.SetInsertPoint(&atomic);
  PHINode* found = builder.CreatePHI(plain->getType(), 2);
  found->addIncoming(plain, end_of_plain->getParent());
  found->addIncoming(native, end_of_native->getParent());
  Value* result = found;
  if (swap != nullptr) {
    result = builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(swap->getType()), found, 0),
        builder.CreateICmpEQ(found, swap->getCompareOperand()), 1);
  }
  replace(&atomic, result);
}

// Address spaces must have been inferred, so that atomics in work-group memory are left alone.
void guard_host_atomics(Module& module) {
  for (Instruction* instruction : all(module)) {
    const Value* address = instruction->isAtomic() ? address_of(*instruction) : nullptr;
    if (address != nullptr &&
        is_contained({kGlobalSpace, kGenericSpace}, address->getType()->getPointerAddressSpace())) {
      guard(*instruction, *module.getFunction("__gantry_lock_for"));
    }
  }
}
GANTRY_PASS("guard-host-atomics", guard_host_atomics);

}  // namespace
}  // namespace gantry::passes
