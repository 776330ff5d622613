#include "compiler/passes/openmp/conversion.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "compiler/passes/openmp/locals.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/stack_addresses.h"
#include "compiler/passes/openmp/totals.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

// Workers inherit a task's state from the main thread, which needs that thread to stand still.
bool makes_task_state(const Function* function) {
  const StringRef name = function->getName();
  return starts_with_any(name, {"__kmpc_omp_task", "__kmpc_task", "__kmpc_dispatch",
                                "__kmpc_doacross", "omp_set_"}) &&
         !name.ends_with("_lock");
}

bool is_collective_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         is_collective(*call->getCalledFunction());
}

// The runtime's functions that do the same for every thread in serial code, and tell no one else.
bool is_uniform_call(const Instruction& instruction) {
  const StringRef name = callee_name(instruction);
  if (starts_with_any(name, {"omp_get_", "omp_in_", "omp_is_"})) {
    return name != "omp_get_wtime" && !instruction.getType()->isVoidTy() &&
           cast<CallInst>(instruction).getCalledFunction()->isDeclaration();
  }
  // It narrows the loop's bounds in place, which must happen once to those that the team shares.
  if (starts_with_any(name, {"__kmpc_distribute_static_init", "__kmpc_for_static_init"})) {
    return all_of(drop_begin(cast<CallInst>(instruction).args()), [](const Value* argument) {
      return !argument->getType()->isPointerTy() || is_on_stack(argument);
    });
  }
  return starts_with_any(
      name, {"__kmpc_distribute_static_fini", "__kmpc_for_static_fini", "__kmpc_barrier",
             "__kmpc_get_hardware_num_threads_in_block", "__kmpc_target_deinit", "__kmpc_push_",
             "__kmpc_set_thread_limit", "__gantry_region_size", "__gantry_team_runs",
             "__gantry_team_lower", "__gantry_team_upper", kHasTotal});
}

// Null unless all that the instruction writes is at this address.
const Value* plain_destination(const Instruction& instruction) {
  if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
    return transfer->getRawDest();
  }
  return getLoadStorePointerOperand(&instruction);
}

// Whether it may be done only once for the team. The locals that remain are each thread's own.
bool has_effect(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (!instruction.mayWriteToMemory() || is_collective_call(instruction) ||
      is_uniform_call(instruction) || (intrinsic && intrinsic->isAssumeLikeIntrinsic())) {
    return false;
  }
  const Value* destination = plain_destination(instruction);
  return destination == nullptr || !is_on_stack(destination);
}

// The locals into which the instruction may give an address. Thread 0's would be no use to others.
SmallVector<const Value*> locals_behind(const Instruction& instruction) {
  SmallVector<const Value*> objects;
  if (instruction.getType()->isPointerTy()) {
    getUnderlyingObjects(&instruction, objects, nullptr, /*MaxLookup=*/0);
  }
  erase_if(objects, [](const Value* object) { return !isa<AllocaInst>(object); });
  return objects;
}

// Whether the use gives a region a small local that it touches only to add a reduction's total.
// Thread 0 does that, so its copy is then the one to keep.
bool is_reduced_into(const AllocaInst& local, const Use& use) {
  constexpr uint64_t kMostBytes = 32;
  const auto* call = dyn_cast<CallInst>(use.getUser());
  Function* region = call != nullptr ? call->getCalledFunction() : nullptr;
  const uint64_t bytes = local.getDataLayout().getTypeAllocSize(local.getAllocatedType());
  auto is_of_local = [&](const Value* each) { return getUnderlyingObject(each) == &local; };
  if (region == nullptr || !is_region(*region) || local.isArrayAllocation() || bytes > kMostBytes ||
      !is_of_local(use) || count_if(call->args(), is_of_local) != 1) {
    return false;
  }
  const TotalsCode totals(*region);
  const auto accesses = accesses_through(*region->getArg(use.getOperandNo()));
  return accesses && all_of(*accesses, [&](const Use* access) {
           return !isa<CallInst>(access->getUser()) &&
                  totals.holds(*cast<Instruction>(access->getUser()));
         });
}

class Converter {
 public:
  explicit Converter(Function& kernel) : kernel_(kernel), builder_(kernel.getContext()) {}

  void run() {
    while (share_more_locals()) {
    }
    extract_loops();
    for (BasicBlock* block : to_vector(make_pointer_range(kernel_))) {
      for (const SmallVector<Instruction*>& run : runs_of(*block)) {
        guard(run);
      }
    }
    // A parallel region brings its own barriers.
    for (CallInst* call : all<CallInst>(kernel_)) {
      if (is_collective_call(*call) && !is_region(*call->getCalledFunction())) {
        barrier_before(call);
        barrier_before(call->getNextNode());
      }
    }
    for (auto [local, call] : reduced_) {
      copy_from_first_thread(*local, call->getNextNode());
    }
    for (CallInst* call : all<CallInst>(kernel_)) {
      if (is_collective_call(*call) && is_region(*call->getCalledFunction())) {
        specialize_for_whole_block(*call);
      }
    }
  }

 private:
  // The outermost loops that have an effect and start no region. Each is guarded whole, or every
  // iteration would cost two barriers.
  std::vector<SmallVector<BasicBlock*>> loops_with_effects() const {
    const DominatorTree tree(kernel_);
    const LoopInfo loops(tree);
    std::vector<SmallVector<BasicBlock*>> found;
    for (SmallVector<Loop*> pending(loops.begin(), loops.end()); !pending.empty();) {
      Loop* loop = pending.pop_back_val();
      auto holds = [&](bool (*is_wanted)(const Instruction&)) {
        return any_of(loop->blocks(), [&](BasicBlock* block) { return any_of(*block, is_wanted); });
      };
      if (holds(is_collective_call)) {
        append_range(pending, loop->getSubLoops());
      } else if (holds(has_effect)) {
        found.emplace_back(loop->getBlocks());
      }
    }
    return found;
  }

  // A thread can keep its own copy of a local only if it makes every change to that copy itself.
  // Sharing one turns its stores into effects, which can bring a loop and more locals with them.
  bool share_more_locals() {
    SmallPtrSet<BasicBlock*, 32> guarded;
    SmallPtrSet<const Value*, 8> found_by_loops;
    for (const SmallVector<BasicBlock*>& loop : loops_with_effects()) {
      guarded.insert_range(loop);
      for (BasicBlock* block : loop) {
        for (Instruction& result : *block) {
          if (any_of(result.users(), [&](User* user) {
                return !is_contained(loop, cast<Instruction>(user)->getParent());
              })) {
            found_by_loops.insert_range(locals_behind(result));
          }
        }
      }
    }
    auto keeps_copies_alike = [&](Instruction& user, const Use& use) {
      auto* call = dyn_cast<CallInst>(&user);
      const bool only_reads =
          call != nullptr ? call->onlyReadsMemory(use.getOperandNo()) : !user.mayWriteToMemory();
      return only_reads || (!has_effect(user) && !is_collective_call(user) &&
                            !guarded.contains(user.getParent()));
    };
    reduced_.clear();
    auto stays_private = [&](AllocaInst* local) {
      const size_t others = reduced_.size();
      const bool stays = is_confined(*local, [&](Instruction& user, const Use& use) {
        if (keeps_copies_alike(user, use)) {
          return true;
        }
        reduced_.emplace_back(local, &user);
        return is_reduced_into(*local, use);
      });
      if (!stays) {
        reduced_.resize(others);
      }
      return stays;
    };
    std::vector<AllocaInst*> locals = all<AllocaInst>(kernel_);
    std::erase_if(locals, [&](AllocaInst* local) {
      return is_copy_for_call(*local) || (!found_by_loops.contains(local) && stays_private(local));
    });
    share_locals(kernel_, locals, true);
    return !locals.empty();
  }

  void extract_loops() {
    for (const SmallVector<BasicBlock*>& loop : loops_with_effects()) {
      // The extractor would move the start of a local's life, which only thread 0 is to see.
      for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(kernel_)) {
        marker->eraseFromParent();
      }
      const SmallPtrSet<AllocaInst*, 32> older(from_range, all<AllocaInst>(kernel_));
      Function* extracted =
          CodeExtractor(loop).extractCodeRegion(CodeExtractorAnalysisCache(kernel_));
      if (extracted == nullptr) {
        continue;
      }
      for (const char* kind : {"kernel", "nvvm.maxntid", "amdgpu-flat-work-group-size"}) {
        extracted->removeFnAttr(kind);
      }
      extracted->setConvergent();
      inline_always(*extracted);
      // Its results come back through new locals, which only thread 0 has filled.
      for (LoadInst* load : all<LoadInst>(kernel_)) {
        auto* result = dyn_cast<AllocaInst>(load->getPointerOperand()->stripPointerCasts());
        if (result != nullptr && !older.contains(result)) {
          results_of_loops_.insert(load);
        }
      }
    }
    for (LifetimeIntrinsic* marker : all<LifetimeIntrinsic>(kernel_)) {
      if (!results_of_loops_.empty()) {
        marker->eraseFromParent();
      }
    }
  }

  // Neighbouring effects share one pair of barriers, along with any loads between them.
  std::vector<SmallVector<Instruction*>> runs_of(BasicBlock& block) const {
    std::vector<SmallVector<Instruction*>> runs(1);
    SmallVector<Instruction*> between;
    for (Instruction& instruction : block) {
      if (has_effect(instruction) || results_of_loops_.contains(&instruction)) {
        if (!runs.back().empty()) {
          append_range(runs.back(), between);
        }
        runs.back().push_back(&instruction);
        between.clear();
      } else if (!instruction.mayHaveSideEffects() && locals_behind(instruction).empty() &&
                 !is_collective_call(instruction)) {
        between.push_back(&instruction);
      } else if (!runs.back().empty()) {
        runs.emplace_back();
      }
    }
    std::erase_if(runs, [](const auto& run) { return run.empty(); });
    return runs;
  }

  void barrier_before(Instruction* place) {
    builder_.SetInsertPoint(place);
    call_runtime(builder_, "__gantry_aligned_barrier", builder_.getVoidTy());
  }

  void guard(ArrayRef<Instruction*> run) {
    // Every thread can still compute what needs neither memory nor a result of thread 0's.
    SetVector<Instruction*> guarded;
    for (Instruction* instruction : run) {
      if (instruction->mayReadOrWriteMemory() ||
          any_of(instruction->operands(), [&](Value* operand) {
            return guarded.contains(dyn_cast<Instruction>(operand));
          })) {
        guarded.insert(instruction);
      } else {
        instruction->moveBefore(run.front()->getIterator());
      }
    }
    Instruction* next = guarded.back()->getNextNode();
    barrier_before(guarded.front());
    Value* is_first = ask_runtime(builder_, "__gantry_is_first_thread");
    Instruction* end = SplitBlockAndInsertIfThen(is_first, guarded.front()->getIterator(), false);
    for (Instruction* instruction : guarded) {
      instruction->moveBefore(end->getIterator());
    }
    barrier_before(next);
    for (Instruction* instruction : guarded) {
      broadcast(*instruction, end, next);
    }
    // The other threads get past a call that never returns.
    if (isa<UnreachableInst>(next)) {
      ReplaceInstWithInst(next, ReturnInst::Create(kernel_.getContext()));
    }
  }

  void broadcast(Instruction& value, Instruction* end_of_guard, Instruction* after_barrier) {
    if (!value.isUsedOutsideOfBlock(value.getParent())) {
      return;
    }
    const DataLayout& layout = kernel_.getDataLayout();
    Type* type = value.getType();
    Value* slot = make_shared(*kernel_.getParent(), layout.getTypeAllocSize(type),
                              layout.getABITypeAlign(type), "result");
    value.replaceUsesOutsideBlock(IRBuilder<>(after_barrier).CreateLoad(type, slot),
                                  value.getParent());
    IRBuilder<>(end_of_guard).CreateStore(&value, slot);
  }

  // The region that comes before has ended with a barrier, so nobody is still reading the slot.
  void copy_from_first_thread(AllocaInst& local, Instruction* place) {
    const uint64_t bytes = kernel_.getDataLayout().getTypeAllocSize(local.getAllocatedType());
    const Align align = local.getAlign();
    Value* slot = make_shared(*kernel_.getParent(), bytes, align, "total");
    builder_.SetInsertPoint(place);
    Value* is_first = ask_runtime(builder_, "__gantry_is_first_thread");
    IRBuilder<>(SplitBlockAndInsertIfThen(is_first, place->getIterator(), false))
        .CreateMemCpy(slot, align, &local, align, bytes);
    barrier_before(place);
    builder_.CreateMemCpy(&local, align, slot, align, bytes);
  }

  // A region whose clauses are known only at run time usually gets the whole block. In a copy for
  // that case its barriers can be the hardware's.
  void specialize_for_whole_block(CallInst& call) {
    auto* size = dyn_cast<CallInst>(call.getArgOperand(0));
    const bool has_no_clause = size != nullptr && callee_name(*size) == "__gantry_region_size" &&
                               match(size->getArgOperand(0), m_One()) &&
                               match(size->getArgOperand(1), m_AllOnes());
    auto waits = [](const Function* function) {
      return is_contained({"__kmpc_barrier", "__gantry_reduce_threads"}, function->getName());
    };
    if (has_no_clause || none_of(runnable_from(*call.getCalledFunction()), waits)) {
      return;
    }
    builder_.SetInsertPoint(&call);
    Value* whole_block = builder_.getInt32(device::kWholeBlock);
    Instruction* end_of_whole = nullptr;
    Instruction* end_of_part = nullptr;
    SplitBlockAndInsertIfThenElse(builder_.CreateICmpEQ(call.getArgOperand(0), whole_block),
                                  call.getIterator(), &end_of_whole, &end_of_part);
    Instruction* copy = call.clone();
    copy->setOperand(0, whole_block);
    copy->insertBefore(end_of_whole->getIterator());
    call.moveBefore(end_of_part->getIterator());
  }

  Function& kernel_;
  IRBuilder<> builder_;
  // Private locals, each with the call of a region that reduces into it.
  SmallVector<std::pair<AllocaInst*, Instruction*>> reduced_;
  SmallPtrSet<Instruction*, 8> results_of_loops_;
};

}  // namespace

bool can_convert(Function& kernel, const FunctionSet& serial_code, const FunctionSet& forking) {
  return none_of(serial_code, [&](Function* function) {
    return makes_task_state(function) ||
           (function != &kernel && forking.contains(function) && !is_collective(*function));
  });
}

void convert(Function& kernel) {
  Converter(kernel).run();
}

}  // namespace gantry::passes
