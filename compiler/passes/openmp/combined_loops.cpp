// Makes `distribute parallel for` one loop, whose iterations the threads of all teams take in turn.
//
// Clang has each team loop over chunks as long as the team is wide, and start a parallel region for
// each. That costs a barrier for every iteration, and a reduction across the team if it has one.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/fork.h"
#include "compiler/passes/openmp/hardware.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/static_loop.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::KernelNeeds;

// Whether it follows from the function's arguments alone, which are the same in every team.
bool is_same_in_all_teams(const Value* value, unsigned depth = 0) {
  constexpr unsigned kDeepest = 16;
  auto is_same = [&](const Value* part) { return is_same_in_all_teams(part, depth + 1); };
  if (isa<Constant, Argument>(value) || depth == kDeepest) {
    return depth != kDeepest;
  }
  if (isa<CastInst, CmpInst, BinaryOperator>(value)) {
    return all_of(cast<User>(value)->operands(), is_same);
  }
  const auto* load = dyn_cast<LoadInst>(value);
  auto* local = load != nullptr ? const_cast<Value*>(load->getPointerOperand()->stripPointerCasts())
                                : nullptr;
  const auto accesses =
      isa_and_nonnull<AllocaInst>(local) ? accesses_through(*local) : std::nullopt;
  auto is_read = [](const Use* use) { return isa<LoadInst, LifetimeIntrinsic>(use->getUser()); };
  if (!accesses || accesses->size() - count_if(*accesses, is_read) != 1) {
    return false;
  }
  const auto* store = dyn_cast<StoreInst>((*find_if_not(*accesses, is_read))->getUser());
  return store != nullptr && is_same(store->getValueOperand());
}

// The starts of the region's loop. With -g its body is a function of its own.
std::vector<CallInst*> loops_of(Function& body) {
  std::vector<CallInst*> starts;
  for (CallInst* call : all<CallInst>(body)) {
    if (callee_name(*call).starts_with("__kmpc_for_static_init_")) {
      starts.push_back(call);
    } else if (callee_name(*call).contains("_debug__") && !body.getName().contains("_debug__")) {
      return loops_of(*call->getCalledFunction());
    }
  }
  return starts;
}

bool can_fuse(const CallInst* fork) {
  const std::vector<CallInst*> loops = loops_of(body_of(*fork));
  return is_same_in_all_teams(fork->getArgOperand(kForkCondition)) &&
         is_same_in_all_teams(fork->getArgOperand(kForkThreads)) && !loops.empty() &&
         all_of(loops, [](CallInst* loop) { return is_interleaved(*loop); });
}

// On a CPU the host may ask that each team have a slice of the loop. Only SPIR-V runs on one.
void narrow_to_slice(CallInst& distribute, IntegerType* index, Value* last) {
  IRBuilder<> builder(&distribute);
  for (auto [name, operand] : {std::pair("__gantry_team_lower", kLowerOperand),
                               std::pair("__gantry_team_upper", kUpperOperand)}) {
    builder.CreateStore(
        builder.CreateTrunc(call_runtime(builder, name, builder.getInt64Ty(), {last}), index),
        distribute.getArgOperand(operand));
  }
}

// Each team gets the whole loop as its only chunk, and its region takes the team's share of that.
bool fuse(CallInst& distribute, bool may_slice) {
  // Under `if(simd:)` there may be two.
  std::vector<CallInst*> forks = all<CallInst>(*distribute.getFunction());
  std::erase_if(forks, [](CallInst* call) { return !is_fork(*call); });
  if (!has_team_wide_chunks(distribute) || forks.empty() || !all_of(forks, can_fuse)) {
    return false;
  }
  auto* index = cast<IntegerType>(distribute.getArgOperand(kChunkOperand)->getType());
  IRBuilder<> builder(&distribute);
  Value* last = builder.CreateZExt(
      builder.CreateLoad(index, distribute.getArgOperand(kUpperOperand)), builder.getInt64Ty());
  if (may_slice) {
    narrow_to_slice(distribute, index, last);
  }
  for (CallInst* fork : forks) {
    builder.SetInsertPoint(fork);
    builder.CreateStore(call_runtime(builder, "__gantry_team_runs", builder.getInt32Ty(),
                                     {last, ask_size_of(*fork, builder)}),
                        distribute.getArgOperand(kIsLastOperand));
    for (CallInst* loop : loops_of(body_of(*fork))) {
      loop->setArgOperand(kScheduleOperand, builder.getInt32(device::kAcrossTeams));
    }
  }
  const unsigned bits = index->getBitWidth();
  const APInt past_any_end = callee_name(distribute).ends_with("u")
                                 ? APInt::getMaxValue(bits)
                                 : APInt::getSignedMaxValue(bits);
  for (BinaryOperator* step : steps_of(distribute)) {
    replace(step, ConstantInt::get(index, past_any_end));
  }
  distribute.eraseFromParent();
  return true;
}

bool may_tell_of_teams(const CallInst* call) {
  const StringRef name = callee_name(*call);
  return call->isInlineAsm() || tells_of_block(name) || name.starts_with("ompx_") ||
         is_contained({"omp_get_team_num", "omp_get_num_teams"}, name);
}

// Whether the kernel is nothing but that loop, with no constructor to run for each team, and never
// asks about its teams.
bool hides_its_teams(Function& kernel, Function& teams) {
  auto is_compilers = [](const CallInst* call) {
    return isa<IntrinsicInst>(call) || callee_name(*call).starts_with("__kmpc_") ||
           callee_name(*call).starts_with("__gantry_");
  };
  return all_of(all<CallInst>(teams), is_compilers) &&
         none_of(runnable_from(kernel), [](Function* function) {
           return any_of(all<CallInst>(*function), may_tell_of_teams);
         });
}

void fuse_combined_loops(Unit& unit) {
  Module& module = *unit.module;
  FunctionSet fused;
  for (CallInst* distribute : calls_named(module, "__kmpc_distribute_static_init_")) {
    if (Function* teams = distribute->getFunction(); fuse(*distribute, unit.job.vendor == kIntel)) {
      fused.insert(teams);
    }
  }
  for (auto [kernel, record] : openmp_kernels(module)) {
    for (Function* teams : reachable_from(*kernel)) {
      if (fused.contains(teams) &&
          record.get(KernelRecord::kLaunchMode) == KernelRecord::kByThreads) {
        kernel->addFnAttr(kOneLoopAttribute);
        set_need(*kernel, &KernelNeeds::may_have_fewer_teams, hides_its_teams(*kernel, *teams));
      }
    }
  }
}
GANTRY_PASS("fuse-combined-loops", fuse_combined_loops);

}  // namespace
}  // namespace gantry::passes
