#include "compiler/passes/host/wait_plan.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace gantry::host {
namespace {

using namespace llvm;

class Planner {
 public:
  Planner(Function& function, WaitPlan::Callers callers, const Effects& effects)
      : function_(function), has_known_callers_(callers == WaitPlan::Callers::kKnown) {
    for (BasicBlock& block : function) {
      std::vector<Step>& steps = steps_[&block];
      for (Instruction& instruction : block) {
        const bool leaves = isa<ReturnInst>(instruction) && !has_known_callers_;
        if (const Effect effect = leaves ? Effect::kObserves : effects.of(instruction);
            effect != Effect::kNone) {
          steps.push_back({&instruction, effect});
        }
      }
    }
  }

  WaitPlan plan() {
    find_blocks_before_constructs();
    find_blocks_after_deferred_work();
    WaitPlan plan;
    for (BasicBlock& block : function_) {
      walk(block, plan);
    }
    return plan;
  }

 private:
  struct Step {
    Instruction* instruction;
    Effect effect;
  };

  // Those from whose end some path comes to a construct before anything could tell. A known caller
  // may have one next.
  void find_blocks_before_constructs() {
    auto add_predecessors = [&](BasicBlock* block) {
      before_construct_.insert(pred_begin(block), pred_end(block));
    };
    for (BasicBlock& block : function_) {
      const std::vector<Step>& steps = steps_[&block];
      if (has_known_callers_ && isa<ReturnInst>(block.getTerminator())) {
        before_construct_.insert(&block);
      }
      if (!steps.empty() && steps.front().effect != Effect::kObserves) {
        add_predecessors(&block);
      }
    }
    for (size_t i = 0; i < before_construct_.size(); ++i) {
      if (steps_[before_construct_[i]].empty()) {
        add_predecessors(before_construct_[i]);
      }
    }
  }

  // Those at whose start some work may be unfinished.
  void find_blocks_after_deferred_work() {
    if (has_known_callers_) {
      after_deferred_.insert(&function_.getEntryBlock());
    }
    auto visit = [&](BasicBlock& block) {
      if (WaitPlan unused; walk(block, unused)) {
        for (BasicBlock* next : successors(&block)) {
          if (!next->isEHPad()) {
            after_deferred_.insert(next);
          }
        }
      }
    };
    for_each(function_, visit);
    for (size_t i = 0; i < after_deferred_.size(); ++i) {
      visit(*after_deferred_[i]);
    }
  }

  // Gives whether work may be unfinished at the block's end.
  bool walk(BasicBlock& block, WaitPlan& plan) {
    bool is_unfinished = after_deferred_.contains(&block);
    const std::vector<Step>& steps = steps_[&block];
    for (size_t i = 0; i < steps.size(); ++i) {
      const bool leads_to_construct = i + 1 < steps.size()
                                          ? steps[i + 1].effect != Effect::kObserves
                                          : before_construct_.contains(&block);
      const auto [instruction, effect] = steps[i];
      const bool was_unfinished = std::exchange(is_unfinished, false);
      if (effect == Effect::kObserves && was_unfinished) {
        plan.observers.push_back(instruction);
      } else if (effect == Effect::kConstruct && leads_to_construct) {
        plan.deferred.push_back(instruction);
        is_unfinished = true;
      } else if (effect == Effect::kCallsConstructs && (was_unfinished || leads_to_construct)) {
        plan.followed.push_back(instruction);
        is_unfinished = true;
      }
    }
    return is_unfinished;
  }

  Function& function_;
  const bool has_known_callers_;
  DenseMap<const BasicBlock*, std::vector<Step>> steps_;
  SetVector<BasicBlock*> before_construct_;
  SetVector<BasicBlock*> after_deferred_;
};

}  // namespace

WaitPlan WaitPlan::of(Function& function, Callers callers, const Effects& effects) {
  return Planner(function, callers, effects).plan();
}

}  // namespace gantry::host
