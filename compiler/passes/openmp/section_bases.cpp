// A private copy of `array[first:count]` is reached through the address that element 0 would have,
// which lies before the copy.
//
// LLVM takes every address that is computed from a local or a shared variable to be in the same
// memory. It may compute this one in that memory's 32 bits, where it wraps round, and only then
// make it generic. No index brings that address back to the copy.
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Operator.h>

#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Whether the address leaves the sight of LLVM's inference of address spaces.
bool hands_on(const Use& use) {
  const User* user = use.getUser();
  return use->getType()->isPointerTy() && use->getType()->getPointerAddressSpace() == 0 &&
         (isa<StoreInst>(user) ? use.getOperandNo() == 0
                               : !isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, ICmpInst,
                                      GetElementPtrInst, AddrSpaceCastInst, IntrinsicInst>(user));
}

bool may_step_before_object(const GEPOperator* step, const DataLayout& layout) {
  APInt offset(layout.getIndexTypeSizeInBits(step->getType()), 0);
  return step->getNoWrapFlags() == GEPNoWrapFlags::none() &&
         (!step->accumulateConstantOffset(layout, offset) || offset.isNegative());
}

// Hides from LLVM where the address comes from, if it may be such a base.
bool keep_generic(Use& use, const DataLayout& layout) {
  SmallVector<GEPOperator*> steps;
  Value* object = use.get();
  for (; isa<GEPOperator, AddrSpaceCastOperator>(object);
       object = cast<User>(object)->getOperand(0)) {
    if (auto* step = dyn_cast<GEPOperator>(object)) {
      steps.push_back(step);
    }
  }
  if (!(isa<AllocaInst>(object) || object->getType()->getPointerAddressSpace() == kSharedSpace) ||
      none_of(steps, [&](GEPOperator* step) { return may_step_before_object(step, layout); })) {
    return false;
  }
  // Through memory, since AMD's back end loses the carry of a sum with a constant stack address.
  replace_use(use, [&](IRBuilder<>& builder) {
    AllocaInst* slot = make_local(builder, use->getType());
    builder.CreateStore(builder.CreateAddrSpaceCast(object, use->getType()), slot, true);
    Value* address = builder.CreateLoad(use->getType(), slot, true);
    for (GEPOperator* step : steps) {
      address = builder.CreatePtrAdd(address, emitGEPOffset(&builder, layout, step, true));
    }
    return address;
  });
  return true;
}

void keep_section_bases_generic(Module& module) {
  bool has_any = false;
  for (Function& function : module) {
    for (Instruction* instruction : all<Instruction>(function)) {
      for (Use& use : instruction->operands()) {
        has_any |= hands_on(use) && keep_generic(use, module.getDataLayout());
      }
    }
  }
  // A constant index that is `inbounds` becomes an offset in the instruction, and AMD's GPUs choose
  // the memory by the address without it.
  if (has_any && module.getTargetTriple().isAMDGCN()) {
    for (Function& function : module) {
      for (GetElementPtrInst* step : all<GetElementPtrInst>(function)) {
        if (step->getAddressSpace() == 0) {
          step->setNoWrapFlags(GEPNoWrapFlags::none());
        }
      }
    }
  }
}
GANTRY_PASS("keep-section-bases-generic", keep_section_bases_generic);

}  // namespace
}  // namespace gantry::passes
