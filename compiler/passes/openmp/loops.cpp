// Repairs the loops that clang writes round the runtime's schedules.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/static_loop.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Clang ends a combined loop on a comparison of its index, widened with its sign, as an unsigned
// number. An index that has stepped past INT32_MAX fails that too.
bool ends_after_wrapping(BinaryOperator& step) {
  using namespace PatternMatch;
  Value* index = getLoadStorePointerOperand(step.getOperand(0));
  return index != nullptr && any_of(all<ICmpInst>(*step.getFunction()), [&](ICmpInst* test) {
           return match(test, m_SpecificICmp(ICmpInst::ICMP_ULE, m_SExt(m_Load(m_Specific(index))),
                                             m_Value()));
         });
}

// A step past the loop's end must not wrap round to its start. No iteration has the number at the
// limit of the loop's type, so a step that stops there ends the loop.
void saturate_loop_steps(Unit& unit) {
  for (const char* prefix : {"__kmpc_for_static_init_4", "__kmpc_distribute_static_init_4"}) {
    for (CallInst* start : calls_named(*unit.module, prefix)) {
      for (BinaryOperator* step : steps_of(*start)) {
        // On a CPU, which may run SPIR-V, saturation would triple the time from step to step.
        if (unit.job.vendor == kIntel && ends_after_wrapping(*step)) {
          step->dropPoisonGeneratingFlags();
          continue;
        }
        IRBuilder<> builder(step);
        Value* from = step->getOperand(0);
        Value* stride = step->getOperand(1);
        // Neither operand of a signed step is negative.
        replace(step, callee_name(*start).ends_with("u")
                          ? builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, from, stride)
                          : builder.CreateBinaryIntrinsic(Intrinsic::umin,
                                                          builder.CreateAdd(from, stride),
                                                          builder.getInt32(INT32_MAX)));
      }
    }
  }
}
GANTRY_PASS("saturate-loop-steps", saturate_loop_steps);

// For `teams loop` under `target`, clang asks for chunks as long as a team is wide, as if a
// parallel region were to share them out, and then runs only the first iteration of each. Such a
// loop never adds the stride to its index. A chunk of 0 tells the runtime that it must be 1.
void fix_teams_loops(Module& module) {
  FunctionSet fixed;
  for (CallInst* start : calls_named(module, "__kmpc_distribute_static_init_")) {
    if (has_team_wide_chunks(*start) && steps_of(*start).size() == 2) {
      Type* index = start->getArgOperand(kChunkOperand)->getType();
      start->setArgOperand(kChunkOperand, ConstantInt::get(index, 0));
      fixed.insert(start->getFunction());
    }
  }
  for (Function* function : leading_to(module, [&](Function& f) { return fixed.contains(&f); })) {
    if (is_kernel(*function)) {
      function->addFnAttr(kMaySpreadAttribute);
    }
  }
}
GANTRY_PASS("fix-teams-loops", fix_teams_loops);

// Where each chunk is one iteration, its last is its first. The optimiser cannot tell that from two
// bounds that step apart from each other, and would keep and unroll a loop over the chunk.
void join_chunk_bounds(Module& module) {
  for (CallInst* start : calls_named(module, "__kmpc_for_static_init_")) {
    const std::vector<BinaryOperator*> steps = steps_of(*start);
    // Under `if(simd:)` there are two loops, which may have a step each.
    if (!is_interleaved(*start) || steps.size() != 2 ||
        steps[0]->getParent() != steps[1]->getParent()) {
      continue;
    }
    IRBuilder<> builder(start->getNextNode());
    builder.CreateStore(
        builder.CreateLoad(steps[0]->getType(), start->getArgOperand(kLowerOperand)),
        start->getArgOperand(kUpperOperand));
    replace(steps[1], steps[0]);
  }
}
GANTRY_PASS("join-chunk-bounds", join_chunk_bounds);

// In a loop that need not be monotonic, libomp's threads steal from one another. The thread that
// ran the last iteration may then go on to earlier ones, and forgets its lastprivate values.
void keep_last_iteration_last(Module& module) {
  constexpr uint64_t kMonotonic = 1 << 29;
  constexpr uint64_t kNonmonotonic = 1 << 30;
  constexpr unsigned kIsLastOfNext = 2;
  FunctionSet ask_for_last;
  for (CallInst* next : calls_named(module, "__kmpc_dispatch_next_")) {
    if (any_of(next->getArgOperand(kIsLastOfNext)->users(), IsaPred<LoadInst>)) {
      ask_for_last.insert(next->getFunction());
    }
  }
  for (CallInst* start : calls_named(module, "__kmpc_dispatch_init_")) {
    auto* schedule = dyn_cast<ConstantInt>(start->getArgOperand(kScheduleOperand));
    if (schedule != nullptr && ask_for_last.contains(start->getFunction())) {
      const uint64_t code = (schedule->getZExtValue() & ~kNonmonotonic) | kMonotonic;
      start->setArgOperand(kScheduleOperand, ConstantInt::get(schedule->getType(), code));
    }
  }
}
GANTRY_PASS("keep-last-iteration-last", keep_last_iteration_last);

}  // namespace
}  // namespace gantry::passes
