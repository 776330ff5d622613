// Makes a kernel's barriers as cheap as they can be, and drops those that order nothing.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/divergence.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kBarrier = "__gantry_aligned_barrier";
constexpr unsigned kConstantSpace = 4;

// A barrier that all the block's threads reach together is the hardware's own. The other kind lets
// them come by different ways, and keeps a vendor's compiler from much that it would do.
void align_barriers(Module& module) {
  Function* unaligned = module.getFunction("__gantry_unaligned_barrier");
  if (unaligned == nullptr) {
    return;
  }
  for (Function* kernel : kernels(module)) {
    std::vector<CallInst*> barriers = all<CallInst>(*kernel);
    std::erase_if(barriers, [&](CallInst* call) { return call->getCalledFunction() != unaligned; });
    if (barriers.empty() || module.getFunction(kBarrier) == nullptr) {
      continue;
    }
    const auto divergent = divergent_blocks(*kernel);
    for (CallInst* barrier : barriers) {
      if (!divergent.contains(barrier->getParent())) {
        barrier->setCalledFunction(module.getFunction(kBarrier));
      }
    }
  }
  for (CallInst* barrier : calls_of(unaligned)) {
    barrier->setMetadata(LLVMContext::MD_noalias, nullptr);
  }
  inline_always(*unaligned);
}
GANTRY_PASS("align-barriers", align_barriers);

// What some code does to memory that other threads can change or see. A variable in the block's
// memory that is only ever accessed by name is kept apart. Null stands for all the rest.
class Effects {
 public:
  using Places = DenseMap<const Value*, const GlobalVariable*>;

  // The variable that each such access is to.
  static Places places_in(Module& module) {
    Places places;
    for (GlobalVariable& variable : module.globals()) {
      variable.removeDeadConstantUsers();
      const auto accesses = variable.getAddressSpace() == kSharedSpace && variable.hasLocalLinkage()
                                ? accesses_through(variable)
                                : std::nullopt;
      if (accesses && none_of(*accesses, [](Use* use) { return isa<CallInst>(use->getUser()); })) {
        for (const Use* use : *accesses) {
          places[use->getUser()] = &variable;
        }
      }
    }
    return places;
  }

  void add(const Instruction& instruction, const Places& places) {
    const ModRefInfo effect =
        (instruction.mayWriteToMemory() ? ModRefInfo::Mod : ModRefInfo::NoModRef) |
        (instruction.mayReadFromMemory() ? ModRefInfo::Ref : ModRefInfo::NoModRef);
    if (const Value* address = getLoadStorePointerOperand(&instruction)) {
      add_access(address, places.lookup(&instruction), effect);
    } else if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
      add_access(transfer->getRawDest(), nullptr, ModRefInfo::Mod);
      if (isa<MemTransferInst>(transfer)) {
        add_access(transfer->getArgOperand(1), nullptr, ModRefInfo::Ref);
      }
    } else if (!stays_in_registers(instruction)) {
      anywhere_ |= effect;
    }
  }

  bool conflict_with(const Effects& other) const {
    auto conflict = [](ModRefInfo a, ModRefInfo b) {
      return !isNoModRef(a) && !isNoModRef(b) && isModSet(a | b);
    };
    auto meets = [&](const Effects& a, const Effects& b) {
      return any_of(a.at_, [&](const auto& each) {
        return conflict(each.second, b.at_.lookup(each.first) | b.anywhere_);
      });
    };
    return conflict(anywhere_, other.anywhere_) || meets(*this, other) || meets(other, *this);
  }

 private:
  static bool stays_in_registers(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const auto* assembly =
        call != nullptr ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
    return isAssumeLikeIntrinsic(&instruction) ||
           callee_name(instruction).starts_with("llvm.nvvm.shfl") ||
           (assembly != nullptr && assembly->getAsmString().empty());
  }

  void add_access(const Value* address, const GlobalVariable* place, ModRefInfo effect) {
    const Value* object = getUnderlyingObject(address);
    const auto* variable = dyn_cast<GlobalVariable>(object);
    const bool is_constant = object->getType()->getPointerAddressSpace() == kConstantSpace ||
                             (variable != nullptr && variable->isConstant());
    if (!is_constant && !is_on_stack(address)) {
      at_[place] |= effect;
    }
  }

  SmallDenseMap<const GlobalVariable*, ModRefInfo> at_;
  ModRefInfo anywhere_ = ModRefInfo::NoModRef;
};

// On every path in that direction, as far as the next such barrier or the kernel's edge.
Effects effects_beside(Instruction& barrier, bool is_after, const Effects::Places& places) {
  Effects effects;
  SmallPtrSet<BasicBlock*, 32> seen;
  auto next_of = [&](Instruction* at) { return is_after ? at->getNextNode() : at->getPrevNode(); };
  using Place = std::pair<BasicBlock*, Instruction*>;
  for (SmallVector<Place> pending = {{barrier.getParent(), next_of(&barrier)}}; !pending.empty();) {
    auto [block, at] = pending.pop_back_val();
    for (; at != nullptr && callee_name(*at) != kBarrier; at = next_of(at)) {
      effects.add(*at, places);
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
  const Effects::Places places = Effects::places_in(module);
  for (CallInst* call : calls_of(barrier)) {
    // One that was inlined beside a `restrict` pointer may come to stand for its neighbours.
    call->setMetadata(LLVMContext::MD_noalias, nullptr);
    if (!is_kernel(*call->getFunction())) {
      continue;
    }
    if (!effects_beside(*call, false, places).conflict_with(effects_beside(*call, true, places))) {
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
