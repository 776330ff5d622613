#include "compiler/passes/spirv/live_values.h"

#include <llvm/Transforms/Utils/Local.h>

namespace gantry::passes {
namespace {

using namespace llvm;

// Walks back from each use to the definition.
BitVector blocks_entered_with(Instruction& value) {
  BitVector entered(value.getFunction()->getMaxBlockNumber());
  SmallVector<BasicBlock*> pending;
  for (Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    auto* phi = dyn_cast<PHINode>(user);
    pending.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
  }
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (block != value.getParent() && !entered.test(block->getNumber())) {
      entered.set(block->getNumber());
      append_range(pending, predecessors(block));
    }
  }
  return entered;
}

}  // namespace

std::vector<LiveValue> values_live_into(Function& function, ArrayRef<BasicBlock*> resumptions) {
  BitVector wanted(function.getMaxBlockNumber());
  for (const BasicBlock* block : resumptions) {
    wanted.set(block->getNumber());
  }
  std::vector<LiveValue> found;
  for (Instruction& value : instructions(function)) {
    if (isa<AllocaInst>(value) || !value.isUsedOutsideOfBlock(value.getParent())) {
      continue;
    }
    if (BitVector blocks = blocks_entered_with(value); blocks.anyCommon(wanted)) {
      blocks.set(value.getParent()->getNumber());
      found.push_back({&value, std::move(blocks)});
    }
  }
  return found;
}

void demote_to_shared_locals(ArrayRef<LiveValue> values) {
  struct Slot {
    AllocaInst* local;
    BitVector busy;
  };
  std::vector<Slot> slots;
  for (const LiveValue& live : values) {
    AllocaInst* local = DemoteRegToStack(*live.value);
    const DataLayout& layout = local->getDataLayout();
    const auto free = find_if(slots, [&](const Slot& slot) {
      return slot.local->getAllocationSize(layout) == local->getAllocationSize(layout) &&
             slot.local->getAlign() == local->getAlign() && !slot.busy.anyCommon(live.blocks);
    });
    if (free == slots.end()) {
      slots.push_back({local, live.blocks});
    } else {
      free->busy |= live.blocks;
      replace(local, free->local);
    }
  }
}

}  // namespace gantry::passes
