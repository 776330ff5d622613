// Tells the host which of a kernel's parameters point to data that it hardly touches. Such data may
// lie in the host's memory, where an access costs a trip across the bus, and a copy costs several.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CycleAnalysis.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"
#include "compiler/passes/openmp/regions.h"
#include "compiler/passes/openmp/static_loop.h"
#include "compiler/passes/openmp/totals.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;
using device::KernelNeeds;

// A thread waits for a load, but not for a store.
constexpr unsigned kMostLoads = 2;
constexpr unsigned kMostStores = 8;

// The loop over a thread's iterations of a combined construct, which adds that loop's stride.
bool is_combined_loop(const Cycle& loop) {
  for (CallInst* start : all<CallInst>(*loop.getHeader()->getParent())) {
    if (!callee_name(*start).starts_with("__kmpc_for_static_init_") ||
        !has_schedule(*start, device::kAcrossTeams)) {
      continue;
    }
    Value* stride = start->getArgOperand(kStrideOperand)->stripPointerCasts();
    for (const Use* access : accesses_through(*stride).value_or(std::vector<Use*>())) {
      if (any_of(access->getUser()->users(),
                 [&](User* step) { return loop.contains(cast<Instruction>(step)->getParent()); })) {
        return loop.getDepth() == 1;
      }
    }
  }
  return false;
}

struct Count {
  // False unless each access through the parameter is plain, and in no loop of the program's own.
  bool add(Argument& parameter) {
    Function& function = *parameter.getParent();
    const auto accesses = accesses_through(parameter);
    if (!accesses) {
      return false;
    }
    CycleInfo loops;
    loops.compute(function);
    const TotalsCode totals(function);
    return all_of(*accesses, [&](const Use* use) {
      auto* access = cast<Instruction>(use->getUser());
      const Cycle* loop = loops.getCycle(access->getParent());
      if (access->isAtomic() || access->isVolatile() || (loop && !is_combined_loop(*loop))) {
        return false;
      }
      if (auto* call = dyn_cast<CallInst>(access)) {
        Function* callee = call->getCalledFunction();
        return callee != nullptr && is_region(*callee) && is_kernel(function) &&
               add(*callee->getArg(use->getOperandNo()));
      }
      // In a kernel's own code, a total is that of all the teams.
      is_by_one_thread &= is_kernel(function) && totals.holds(*access);
      return isa<LoadInst>(access) ? ++loads <= kMostLoads : ++stores <= kMostStores;
    });
  }

  unsigned loads = 0;
  unsigned stores = 0;
  bool is_by_one_thread = true;
};

// The load of a reduction's variable, if nothing else is done with that before it. Otherwise null.
LoadInst* first_word_of(Argument& parameter) {
  const std::vector<Use*> accesses = accesses_through(parameter).value_or(std::vector<Use*>());
  const auto found = find_if(accesses, [](Use* use) { return isa<LoadInst>(use->getUser()); });
  auto* load = found != accesses.end() ? cast<LoadInst>((*found)->getUser()) : nullptr;
  if (load == nullptr || load->getPointerOperand()->stripPointerCasts() != &parameter ||
      !(load->getType()->isIntegerTy() || load->getType()->isFloatingPointTy()) ||
      load->getType()->getPrimitiveSizeInBits() > 64) {
    return nullptr;
  }
  const DominatorTree tree(*parameter.getParent());
  auto follows = [&](Use* use) { return use == *found || tree.dominates(load, *use); };
  return all_of(accesses, follows) ? load : nullptr;
}

// The whole GPU would be idle while that load crossed the bus, at the kernel's very end.
void pass_first_words(Function* kernel, uint32_t candidates) {
  constexpr size_t kMostWords = 4;
  SmallVector<std::pair<LoadInst*, uint32_t>> loads;
  uint32_t passed = 0;
  for (; candidates != 0 && loads.size() < kMostWords; candidates &= candidates - 1) {
    const int bit = std::countr_zero(candidates);
    if (LoadInst* load = first_word_of(*kernel->getArg(bit + 1))) {
      passed |= loads.emplace_back(load, uint32_t{1} << bit).second;
    }
  }
  if (loads.empty()) {
    return;
  }
  IRBuilder<> builder(kernel->getContext());
  const size_t first = kernel->arg_size();
  for (size_t added = 0; added <= loads.size(); ++added) {
    kernel = append_parameter(*kernel, builder.getInt64Ty());
  }
  for (auto [index, each] : enumerate(loads)) {
    auto [load, bit] = each;
    builder.SetInsertPoint(load);
    Type* type = load->getType();
    Value* word = builder.CreateBitCast(
        builder.CreateTrunc(kernel->getArg(first + index),
                            builder.getIntNTy(type->getPrimitiveSizeInBits())),
        type);
    Value* is_absent =
        builder.CreateIsNull(builder.CreateAnd(kernel->getArg(first + loads.size()), bit));
    BasicBlock* before = load->getParent();
    Instruction* end = SplitBlockAndInsertIfThen(is_absent, load->getIterator(), false);
    PHINode* value = PHINode::Create(type, 2, "", load->getIterator());
    load->replaceAllUsesWith(value);
    load->moveBefore(end->getIterator());
    // Or the optimiser would make it in either case.
    load->setVolatile(true);
    value->addIncoming(word, before);
    value->addIncoming(load, end->getParent());
  }
  set_need(*kernel, &KernelNeeds::takes_first_words, passed);
}

void count_accesses(Module& module) {
  for (auto [kernel, record] : openmp_kernels(module)) {
    uint32_t once = 0;
    uint32_t once_by_each = 0;
    for (Argument& parameter : drop_begin(kernel->args())) {
      const unsigned bit = parameter.getArgNo() - 1;
      if (Count count; bit < 32 && parameter.getType()->isPointerTy() && count.add(parameter)) {
        (count.is_by_one_thread ? once : once_by_each) |= uint32_t{1} << bit;
      }
    }
    set_need(*kernel, &KernelNeeds::touched_once, once);
    set_need(*kernel, &KernelNeeds::touched_once_by_each, once_by_each);
    pass_first_words(kernel, once);
  }
}
GANTRY_PASS("count-accesses", count_accesses);

}  // namespace
}  // namespace gantry::passes
