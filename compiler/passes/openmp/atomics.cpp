// Makes atomics work on any scalar, in any memory.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAtomic = 8;

Value* address_of(Instruction& atomic) {
  return atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
}

// An atomic that no instruction serves, as calls of the C library's functions for any size.
class WideAtomic {
 public:
  explicit WideAtomic(Instruction& atomic)
      : builder_(&atomic),
        type_(atomic.getAccessType()),
        object_(builder_.CreateAddrSpaceCast(address_of(atomic), builder_.getPtrTy())),
        seen_(local()),
        wanted_(local()) {}

  Value* lower(Instruction& atomic) {
    if (auto* store = dyn_cast<StoreInst>(&atomic)) {
      builder_.CreateStore(store->getValueOperand(), wanted_);
      return call("__atomic_store", builder_.getVoidTy(), {wanted_, order()});
    }
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
      builder_.CreateStore(swap->getCompareOperand(), seen_);
      Value* swapped = compare_exchange(swap->getNewValOperand());
      Value* pair = builder_.CreateInsertValue(PoisonValue::get(swap->getType()), seen(), 0);
      return builder_.CreateInsertValue(pair, swapped, 1);
    }
    call("__atomic_load", builder_.getVoidTy(), {seen_, order()});
    auto* update = dyn_cast<AtomicRMWInst>(&atomic);
    if (update == nullptr) {
      return seen();
    }
    BasicBlock* retry = atomic.getParent()->splitBasicBlock(&atomic);
    BasicBlock* done = retry->splitBasicBlock(&atomic);
    retry->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(retry);
    Value* old = seen();
    builder_.CreateCondBr(compare_exchange(buildAtomicRMWValue(update->getOperation(), builder_,
                                                               old, update->getValOperand())),
                          done, retry);
    return old;
  }

 private:
  Value* local() {
    return builder_.CreateAddrSpaceCast(make_local(builder_, type_), builder_.getPtrTy());
  }
  Value* seen() { return builder_.CreateLoad(type_, seen_); }
  Value* order() { return builder_.getInt32(static_cast<int>(AtomicOrderingCABI::seq_cst)); }

  Value* call(StringRef name, Type* result, SmallVector<Value*> arguments) {
    const uint64_t bytes = builder_.GetInsertBlock()->getDataLayout().getTypeStoreSize(type_);
    arguments.insert(arguments.begin(), {builder_.getInt64(bytes), object_});
    return call_runtime(builder_, name, result, arguments);
  }

  Value* compare_exchange(Value* wanted) {
    builder_.CreateStore(wanted, wanted_);
    return call("__atomic_compare_exchange", builder_.getInt1Ty(),
                {seen_, wanted_, order(), order()});
  }

  IRBuilder<> builder_;
  Type* type_;
  Value* object_;
  Value* seen_;
  Value* wanted_;
};

bool needs_lock(Instruction& instruction) {
  if (!instruction.isAtomic() || isa<FenceInst>(instruction)) {
    return false;
  }
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  const Align alignment = update != nullptr ? update->getAlign()
                          : swap != nullptr ? swap->getAlign()
                                            : getLoadStoreAlignment(&instruction);
  return instruction.getDataLayout().getTypeStoreSize(instruction.getAccessType()) >
         std::min(kWidestAtomic, alignment.value());
}

// Whether a failure of the call leads straight back to it, past nothing but arithmetic.
bool is_retried(CallInst& swap) {
  const DominatorTree tree(*swap.getFunction());
  const LoopInfo loops(tree);
  const Loop* loop = loops.getLoopFor(swap.getParent());
  const auto* branch = dyn_cast<BranchInst>(swap.getParent()->getTerminator());
  if (loop == nullptr || loop->getExitingBlock() != swap.getParent() || !loop->isInnermost() ||
      branch == nullptr || branch->getCondition() != &swap ||
      branch->getSuccessor(1) != loop->getHeader()) {
    return false;
  }
  return all_of(loop->blocks(), [&](BasicBlock* block) {
    return all_of(*block, [&](Instruction& each) {
      const StringRef name = callee_name(each);
      return !isa<CallInst>(each) || &each == &swap || isa<IntrinsicInst>(each) ||
             name.starts_with("__mul") || name.starts_with("__div");
    });
  });
}

void lower_wide_atomics(Module& module) {
  for (Instruction* instruction : all(module)) {
    if (needs_lock(*instruction)) {
      replace(instruction, WideAtomic(*instruction).lower(*instruction));
    }
  }
  for (CallInst* swap : calls_of(module.getFunction("__atomic_compare_exchange"))) {
    if (is_retried(*swap)) {
      IRBuilder<> builder(swap);
      replace(swap, call_runtime(builder, "__gantry_try_atomic_update", swap->getType(),
                                 SmallVector<Value*>(swap->args())));
    }
  }
}
GANTRY_PASS("lower-wide-atomics", lower_wide_atomics);

void make_plain(Instruction& atomic) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&atomic)) {
    lowerAtomicRMWInst(update);
  } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    lowerAtomicCmpXchgInst(swap);
  } else if (auto* load = dyn_cast<LoadInst>(&atomic)) {
    load->setAtomic(AtomicOrdering::NotAtomic);
  } else {
    cast<StoreInst>(atomic).setAtomic(AtomicOrdering::NotAtomic);
  }
}

// A local can be behind a pointer only if its address has been handed on.
bool may_be_on_stack(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return any_of(objects, [](const Value* object) {
    const auto* parameter = dyn_cast<Argument>(object);
    return !isa<Constant>(object) && (parameter == nullptr || !is_kernel(*parameter->getParent()));
  });
}

void make_plain_if(Instruction& atomic, Intrinsic::ID is_private) {
  IRBuilder<> builder(&atomic);
  Instruction* on_stack = nullptr;
  Instruction* elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateIntrinsic(is_private, {address_of(atomic)}),
                                atomic.getIterator(), &on_stack, &elsewhere);
  Instruction* plain = atomic.clone();
  plain->insertBefore(on_stack->getIterator());
  if (!atomic.use_empty()) {
    builder.SetInsertPoint(&atomic);
    PHINode* result = builder.CreatePHI(atomic.getType(), 2);
    atomic.replaceAllUsesWith(result);
    result->addIncoming(plain, on_stack->getParent());
    result->addIncoming(&atomic, elsewhere->getParent());
  }
  atomic.moveBefore(elsewhere->getIterator());
  make_plain(*plain);
}

// No GPU has atomics on the stack, where they are not needed either.
void lower_private_atomics(Unit& unit) {
  for (Instruction* atomic : all(*unit.module)) {
    if (!atomic->isAtomic() || isa<FenceInst>(atomic)) {
      continue;
    }
    Value* address = address_of(*atomic);
    if (is_on_stack(address)) {
      make_plain(*atomic);
    } else if (unit.job.vendor != kIntel && address->getType()->getPointerAddressSpace() == 0 &&
               may_be_on_stack(address)) {
      make_plain_if(*atomic, unit.job.vendor == kNvidia
                                 ? Intrinsic::ID{Intrinsic::nvvm_isspacep_local}
                                 : Intrinsic::amdgcn_is_private);
    }
  }
}
GANTRY_PASS("lower-private-atomics", lower_private_atomics);

}  // namespace
}  // namespace gantry::passes
