// Finds the loops in which a thread waits for another. Lanes in lockstep would never leave one, and
// SPIR-V promises no progress to the thread that is waited for. NVIDIA's GPUs give it a turn only
// at an instruction that yields, and ptxas does not put one in every such loop.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/regions.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using namespace PatternMatch;

// After one of these, even a plain load may find what another thread has stored.
bool flushes(const Instruction& instruction) {
  return isa<FenceInst>(instruction) || is_flush(callee_name(instruction));
}

// Null unless it looks at an address for what another thread does there. Adding to a counter is
// not looking, since the thread changes the answer by itself, unless it takes that back.
Value* watched_address(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return load->isSimple() ? nullptr : load->getPointerOperand();
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    auto counts_there = [&](const User* user) {
      const auto* other = dyn_cast<AtomicRMWInst>(user);
      return other != nullptr && other->getFunction() == update->getFunction() &&
             is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, other->getOperation()) &&
             !match(other->getValOperand(), m_Zero());
    };
    auto takes_back = [&](const User* user) {
      return counts_there(user) && user != update &&
             (cast<AtomicRMWInst>(user)->getOperation() != update->getOperation() ||
              user->getOperand(1) != update->getValOperand());
    };
    // Unoptimised code does not show what is added, nor where.
    const bool counts =
        update->getFunction()->hasOptNone()
            ? update->use_empty()
            : counts_there(update) && none_of(update->getPointerOperand()->users(), takes_back);
    return counts ? nullptr : update->getPointerOperand();
  }
  const StringRef name = callee_name(instruction);
  if (name == "__atomic_load") {
    return instruction.getOperand(1);
  }
  return isa<AtomicCmpXchgInst>(instruction) || name.starts_with("omp_test_")
             ? instruction.getOperand(0)
             : nullptr;
}

bool may_see_others(Instruction& instruction) {
  const Value* address = watched_address(instruction);
  return flushes(instruction) || (address != nullptr && !is_on_stack(address));
}

FunctionSet watching_functions(Module& module) {
  return leading_to(
      module, [](Function& function) { return any_of(instructions(function), may_see_others); });
}

// Whether it is just what a load or a compare-and-swap has found in memory.
bool is_as_seen(Value* value, SmallPtrSetImpl<Value*>& visited) {
  if (isa<PHINode, BitCastInst, ExtractValueInst, FreezeInst>(value)) {
    return !visited.insert(value).second ||
           all_of(cast<User>(value)->operands(),
                  [&](Value* source) { return is_as_seen(source, visited); });
  }
  return isa<LoadInst, AtomicCmpXchgInst>(value);
}

class LoopStudy {
 public:
  LoopStudy(const Loop& loop, const DominatorTree& tree, const FunctionSet& watching)
      : loop_(loop), tree_(tree), watching_(watching) {
    for (BasicBlock* block : loop.blocks()) {
      append_range(body_, make_pointer_range(*block));
    }
    has_flush_ = any_of(body_, [](Instruction* each) {
      return flushes(*each) || callee_name(*each) == "__atomic_load";
    });
  }

  bool may_wait() const {
    return any_of(body_, [&](Instruction* each) { return watches(*each); });
  }

  // A loop that can also end by itself is a search that stops early, unless it does nothing else.
  bool waits() const {
    if (!may_wait() || any_of(body_, [&](Instruction* each) { return shows_progress(*each); })) {
      return false;
    }
    const SmallVector<Value*> exits = exit_conditions();
    const auto waiting = count_if(exits, [&](Value* exit) { return is_up_to_others(exit); });
    return waiting > 0 && (waiting == std::ssize(exits) ||
                           none_of(body_, [&](Instruction* each) { return does_work(*each); }));
  }

 private:
  // Whether the value comes from such an instruction of the loop, by data or by a branch.
  bool comes_from(Value* value, function_ref<bool(Instruction&)> is_source) const {
    SmallPtrSet<Instruction*, 32> seen;
    for (SmallVector<Value*> pending = {value}; !pending.empty();) {
      auto* next = dyn_cast<Instruction>(pending.pop_back_val());
      if (next == nullptr || !loop_.contains(next) || !seen.insert(next).second) {
        continue;
      }
      if (is_source(*next)) {
        return true;
      }
      append_range(pending, next->operand_values());
      if (isa<PHINode, StoreInst>(next) && next->getParent() != loop_.getHeader()) {
        pending.push_back(tree_.getNode(next->getParent())->getIDom()->getBlock()->getTerminator());
        for (BasicBlock* block : predecessors(next->getParent())) {
          pending.push_back(block->getTerminator());
        }
      }
      // What a store or a call has left in a local.
      if (isa<LoadInst>(next) && is_on_stack(next->getOperand(0))) {
        const Value* local = getUnderlyingObject(next->getOperand(0));
        copy_if(body_, std::back_inserter(pending), [&](Instruction* other) {
          return other->mayWriteToMemory() && any_of(other->operands(), [&](Value* operand) {
                   return getUnderlyingObject(operand) == local;
                 });
        });
      }
    }
    return false;
  }

  // A value of the loop's own that is sure to move on in every round.
  bool is_carried(Instruction& instruction) const {
    return isa<PHINode>(instruction) && instruction.getParent() == loop_.getHeader() &&
           none_of(instruction.operands(), [&](Value* next) {
             Value* condition = nullptr;
             return (isa<PHINode, SelectInst>(next) &&
                     is_contained(cast<User>(next)->operands(), &instruction)) ||
                    next == &instruction ||
                    (match(next, m_c_Add(m_Specific(&instruction), m_ZExt(m_Value(condition)))) &&
                     condition->getType()->isIntegerTy(1));
           });
  }

  bool is_counter(Instruction& instruction) const {
    return is_carried(instruction) && any_of(instruction.operands(), [&](Value* next) {
             return match(next, m_c_Add(m_Specific(&instruction), m_Value())) ||
                    (isa<GetElementPtrInst>(next) &&
                     cast<User>(next)->getOperand(0) == &instruction);
           });
  }

  bool watches(Instruction& instruction) const {
    if (auto* call = dyn_cast<CallInst>(&instruction);
        call != nullptr && watching_.contains(call->getCalledFunction())) {
      return none_of(call->args(), [&](Value* argument) { return varies(argument); });
    }
    Value* address = has_flush_ && isa<LoadInst>(instruction) ? instruction.getOperand(0)
                                                              : watched_address(instruction);
    return address != nullptr && !is_on_stack(address) && !varies(address);
  }

  bool varies(Value* value) const {
    return comes_from(value, [&](Instruction& each) { return is_carried(each); });
  }

  // The whole team goes through a barrier. A compare-and-swap of what was just seen fails only when
  // another thread's has succeeded.
  bool shows_progress(Instruction& instruction) const {
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      SmallVector<BasicBlock*> latches;
      loop_.getLoopLatches(latches);
      SmallPtrSet<Value*, 8> seen;
      return !loop_.isLoopInvariant(swap->getCompareOperand()) &&
             is_as_seen(swap->getCompareOperand(), seen) && all_of(latches, [&](BasicBlock* latch) {
               return tree_.dominates(swap->getParent(), latch);
             });
    }
    auto* call = dyn_cast<CallInst>(&instruction);
    return call != nullptr && call->getCalledFunction() != nullptr &&
           (is_collective(*call->getCalledFunction()) ||
            is_contained({"__kmpc_barrier", "__gantry_try_atomic_update"}, callee_name(*call)));
  }

  bool does_work(Instruction& instruction) const {
    Value* address = getLoadStorePointerOperand(&instruction);
    return address != nullptr && varies(address);
  }

  bool is_up_to_others(Value* condition) const {
    return comes_from(condition, [&](Instruction& each) { return watches(each); }) &&
           !comes_from(condition, [&](Instruction& each) { return is_counter(each); });
  }

  // Each is enough by itself to end the loop. A way out that ends the program does not count.
  SmallVector<Value*> exit_conditions() const {
    SmallVector<Loop::Edge> edges;
    loop_.getExitEdges(edges);
    SmallVector<Value*> conditions;
    for (auto [from, to] : edges) {
      if (isa<UnreachableInst>(to->getTerminator())) {
        continue;
      }
      const Instruction* branch = from->getTerminator();
      const bool ends_if_true = branch->getSuccessor(0) == to;
      for (SmallVector<Value*> pending = {branch->getOperand(0)}; !pending.empty();) {
        Value* condition = pending.pop_back_val();
        Value* left = nullptr;
        Value* right = nullptr;
        if (ends_if_true ? match(condition, m_LogicalOr(m_Value(left), m_Value(right)))
                         : match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))) {
          pending.append({left, right});
        } else {
          conditions.push_back(condition);
        }
      }
    }
    return conditions;
  }

  const Loop& loop_;
  const DominatorTree& tree_;
  const FunctionSet& watching_;
  SmallVector<Instruction*> body_;
  bool has_flush_ = false;
};

// A wait can be told only in optimised code. This is for GPUs on which a needless pause is costly.
void optimize_possible_waits(Module& module) {
  for (Function* function : watching_functions(module)) {
    allow_optimization(*function);
  }
}
GANTRY_PASS("optimize-possible-waits", optimize_possible_waits);

void pause_before(Instruction* place) {
  IRBuilder<> builder(place);
  call_runtime(builder, "__gantry_pause", builder.getVoidTy());
  forget_inferred_effects(*place->getFunction());
}

// A loop with several ways in cannot be studied, so it pauses if it watches anything.
void mark_irreducible_loops(Function& function, const FunctionSet& watching) {
  auto watches = [&](Instruction& instruction) {
    auto* call = dyn_cast<CallInst>(&instruction);
    return may_see_others(instruction) ||
           (call != nullptr && watching.contains(call->getCalledFunction()));
  };
  CycleInfo cycles;
  cycles.compute(function);
  for (BasicBlock& block : function) {
    const Cycle* cycle = cycles.getCycle(&block);
    if (cycle != nullptr && cycle->getHeader() == &block && !cycle->isReducible() &&
        any_of(cycle->blocks(), [&](BasicBlock* each) { return any_of(*each, watches); })) {
      pause_before(block.getTerminator());
    }
  }
}

// Each further round of such a loop then tells the runtime, and choose-modes, that its thread is
// waiting.
void mark_waits(Module& module) {
  const FunctionSet watching = watching_functions(module);
  for (Function& function : module) {
    if (!watching.contains(&function) || function.isDeclaration()) {
      continue;
    }
    DominatorTree tree(function);
    LoopInfo loops(tree);
    SmallVector<Loop*, 4> waits = loops.getLoopsInPreorder();
    erase_if(waits, [&](const Loop* loop) {
      const LoopStudy study(*loop, tree, watching);
      return !(function.hasOptNone() ? study.may_wait() : study.waits());
    });
    for (const Loop* loop : waits) {
      SmallVector<BasicBlock*> latches;
      loop->getLoopLatches(latches);
      pause_before(SplitBlockPredecessors(loop->getHeader(), latches, ".again", &tree, &loops)
                       ->getTerminator());
    }
    mark_irreducible_loops(function, watching);
  }
}
GANTRY_PASS("mark-waits", mark_waits);

}  // namespace
}  // namespace gantry::passes
