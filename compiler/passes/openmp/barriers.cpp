// Drops the barriers of a kernel that order nothing.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kBarrier = "__gantry_aligned_barrier";
constexpr unsigned kConstantSpace = 4;

// What it does to memory that another thread can change or see.
ModRefInfo effect_of(const Instruction& instruction) {
  auto unless_private = [](const Value* address, ModRefInfo effect) {
    const Value* object = getUnderlyingObject(address);
    const auto* variable = dyn_cast<GlobalVariable>(object);
    const bool is_constant = object->getType()->getPointerAddressSpace() == kConstantSpace ||
                             (variable != nullptr && variable->isConstant());
    return is_constant || is_on_stack(address) ? ModRefInfo::NoModRef : effect;
  };
  const ModRefInfo effect =
      (instruction.mayWriteToMemory() ? ModRefInfo::Mod : ModRefInfo::NoModRef) |
      (instruction.mayReadFromMemory() ? ModRefInfo::Ref : ModRefInfo::NoModRef);
  if (const Value* address = getLoadStorePointerOperand(&instruction)) {
    return unless_private(address, effect);
  }
  if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
    return unless_private(transfer->getRawDest(), ModRefInfo::Mod) |
           (isa<MemTransferInst>(transfer)
                ? unless_private(transfer->getArgOperand(1), ModRefInfo::Ref)
                : ModRefInfo::NoModRef);
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  const auto* assembly = call != nullptr ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  const bool is_nothing = isAssumeLikeIntrinsic(&instruction) ||
                          (assembly != nullptr && assembly->getAsmString().empty());
  return is_nothing ? ModRefInfo::NoModRef : effect;
}

// On every path in that direction, as far as the next such barrier or the kernel's edge.
ModRefInfo effects_beside(Instruction& barrier, bool is_after) {
  ModRefInfo effects = ModRefInfo::NoModRef;
  SmallPtrSet<BasicBlock*, 32> seen;
  auto next_of = [&](Instruction* at) { return is_after ? at->getNextNode() : at->getPrevNode(); };
  using Place = std::pair<BasicBlock*, Instruction*>;
  for (SmallVector<Place> pending = {{barrier.getParent(), next_of(&barrier)}};
       !pending.empty() && effects != ModRefInfo::ModRef;) {
    auto [block, at] = pending.pop_back_val();
    for (; at != nullptr && callee_name(*at) != kBarrier; at = next_of(at)) {
      effects |= effect_of(*at);
    }
    if (at != nullptr) {
      continue;
    }
    for (BasicBlock* next :
         is_after ? to_vector<4>(successors(block)) : to_vector<4>(predecessors(block))) {
      if (seen.insert(next).second) {
        pending.emplace_back(next, is_after ? &next->front() : &next->back());
      }
    }
  }
  return effects;
}

// All threads reach these barriers together, so one is needed only between a write and another
// access. Those that remain can then be inlined.
void drop_barriers(Module& module) {
  Function* barrier = module.getFunction(kBarrier);
  for (CallInst* call : calls_of(barrier)) {
    // One that was inlined beside a `restrict` pointer may come to stand for its neighbours.
    call->setMetadata(LLVMContext::MD_noalias, nullptr);
    if (!is_kernel(*call->getFunction())) {
      continue;
    }
    const ModRefInfo before = effects_beside(*call, false);
    const ModRefInfo after = effects_beside(*call, true);
    if (isNoModRef(before) || isNoModRef(after) || !isModSet(before | after)) {
      call->eraseFromParent();
    }
  }
  if (barrier != nullptr) {
    inline_always(*barrier);
  }
}
GANTRY_PASS("drop-barriers", drop_barriers);

}  // namespace
}  // namespace gantry::passes
