// Tells the lanes of a warp that is made in memory which of them are further on.
//
// A vote or shuffle with no mask involves whichever lanes a GPU would have at that instruction. So
// compiler/language/targets/warps_in_memory.h lets those at the earliest place go first.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The last two take the place first.
constexpr const char* kPrepare = "__gantry_prepare_lanes";
constexpr const char* kGather = "__gantry_gather_lanes";
constexpr const char* kActive = "__gantry_active_lanes";
constexpr unsigned kMostPlaces = UINT16_MAX;

bool takes_place(StringRef name) {
  return name == kGather || name == kActive;
}

// The program's functions that may run the one with that name.
std::vector<Function*> callers_of(Module& module, StringRef name) {
  const FunctionSet leading =
      leading_to(module, [&](Function& function) { return function.getName() == name; });
  std::vector<Function*> found;
  for (Function& function : module) {
    if (leading.contains(&function) && !function.isDeclaration() &&
        !takes_place(function.getName())) {
      found.push_back(&function);
    }
  }
  return found;
}

class Numbering {
 public:
  explicit Numbering(Function& function) : function_(function), tree_(function), loops_(tree_) {}

  // Gives the number of places.
  unsigned run() {
    rejoin_at_latches();
    const ReversePostOrderTraversal<Function*> order(&function_);
    blocks_.assign(order.begin(), order.end());
    number(nullptr);
    return places_;
  }

 private:
  // Otherwise lanes that skip part of an iteration would seem to be behind those still in it.
  void rejoin_at_latches() {
    Function* active = function_.getParent()->getFunction(kActive);
    for (Loop* outermost : std::vector(loops_.begin(), loops_.end())) {
      simplifyLoop(outermost, &tree_, &loops_, nullptr, nullptr, nullptr, false);
    }
    SetVector<const Loop*> voting;
    for (CallInst* call : all<CallInst>(function_)) {
      const Loop* loop = call->getCalledFunction() == active ? loops_[call->getParent()] : nullptr;
      for (; loop != nullptr; loop = loop->getParentLoop()) {
        voting.insert(loop);
      }
    }
    for (const Loop* loop : voting) {
      IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
      call_runtime(builder, kActive, active->getReturnType(), builder.getInt32(0));
    }
  }

  // A loop's blocks stay together, so that lanes which have left it wait for the rest.
  void number(const Loop* loop) {
    for (BasicBlock* block : blocks_) {
      const Loop* own = loops_[block];
      if (own == loop) {
        number_calls(*block);
      } else if (loops_.isLoopHeader(block) && own->getParentLoop() == loop) {
        number(own);
      }
    }
  }

  void number_calls(BasicBlock& block) {
    for (Instruction& instruction : block) {
      if (takes_place(callee_name(instruction))) {
        cast<CallInst>(instruction).setArgOperand(0, IRBuilder<>(&block).getInt32(++places_));
      }
    }
  }

  Function& function_;
  DominatorTree tree_;
  LoopInfo loops_;
  std::vector<BasicBlock*> blocks_;
  unsigned places_ = 0;
};

Status order_lanes(Module& module) {
  for (Function* function : callers_of(module, kGather)) {
    if (is_kernel(*function)) {
      IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      call_runtime(builder, kPrepare, builder.getVoidTy());
    }
  }
  // Lanes that all name each other need no places, and inlining can make a module much larger.
  if (none_of(callers_of(module, kActive), [](Function* each) { return is_kernel(*each); })) {
    return {};
  }
  for (Function* function : callers_of(module, kGather)) {
    if (!is_kernel(*function) && !is_recursive(*function)) {
      inline_always(*function);
    }
  }
  GANTRY_TRY(run_llvm_passes(module, "always-inline"));
  for (Function* function : callers_of(module, kGather)) {
    if (Numbering(*function).run() > kMostPlaces) {
      return error(GANTRY_ERROR_COMPILATION, "{} has more than {} votes and shuffles",
                   describe(*function), kMostPlaces);
    }
  }
  return {};
}
GANTRY_PASS("order-lanes", order_lanes);

}  // namespace
}  // namespace gantry::passes
