// Clang's call that starts a loop with a static schedule, and the code that it writes round it.
#pragma once

#include "compiler/passes/ir/ir.h"

namespace gantry::passes {

// Of __kmpc_for_static_init_* and __kmpc_distribute_static_init_*. The four after the schedule
// point to locals, which the call fills.
constexpr unsigned kScheduleOperand = 2;
constexpr unsigned kIsLastOperand = 3;
constexpr unsigned kLowerOperand = 4;
constexpr unsigned kUpperOperand = 5;
constexpr unsigned kStrideOperand = 6;
constexpr unsigned kChunkOperand = 8;

inline bool has_schedule(const llvm::CallInst& start, uint64_t code) {
  const auto* schedule = llvm::dyn_cast<llvm::ConstantInt>(start.getArgOperand(kScheduleOperand));
  return schedule != nullptr && schedule->equalsInt(code);
}

// schedule(static, 1), which is clang's choice on a GPU.
inline bool is_interleaved(const llvm::CallInst& start) {
  constexpr uint64_t kStaticChunked = 33;
  const auto* chunk = llvm::dyn_cast<llvm::ConstantInt>(start.getArgOperand(kChunkOperand));
  return has_schedule(start, kStaticChunked) && chunk != nullptr && chunk->isOne();
}

// Clang's choice for a combined construct that has no dist_schedule.
inline bool has_team_wide_chunks(const llvm::CallInst& start) {
  const llvm::Value* chunk = start.getArgOperand(kChunkOperand);
  const auto* cast = llvm::dyn_cast<llvm::CastInst>(chunk);
  return callee_name(cast != nullptr ? *cast->getOperand(0) : *chunk) ==
         "__kmpc_get_hardware_num_threads_in_block";
}

// The additions of the stride to the loop's index and to its chunk's bounds, in unoptimised code.
inline std::vector<llvm::BinaryOperator*> steps_of(llvm::CallInst& start) {
  std::vector<llvm::BinaryOperator*> steps = all<llvm::BinaryOperator>(*start.getFunction());
  const llvm::Value* stride = start.getArgOperand(kStrideOperand)->stripPointerCasts();
  std::erase_if(steps, [&](llvm::BinaryOperator* sum) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(sum->getOperand(1));
    return sum->getOpcode() != llvm::Instruction::Add || load == nullptr ||
           load->getPointerOperand()->stripPointerCasts() != stride;
  });
  return steps;
}

}  // namespace gantry::passes
