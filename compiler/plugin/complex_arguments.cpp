// A region takes a firstprivate `float _Complex` as an integer. On a GPU, the functions that clang
// writes to pass it on do not know that it is a pair.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/plugin/corrections.h"

namespace gantry::plugin {
namespace {

// A worker's wrapper loads the pair and casts it to the integer, which is not valid IR.
void load_as_integer(llvm::BitCastInst& cast) {
  auto* load = dyn_cast<llvm::LoadInst>(cast.getOperand(0));
  if (load != nullptr && load->getType()->isStructTy()) {
    load->mutateType(cast.getType());
    cast.replaceAllUsesWith(load);
    cast.eraseFromParent();
  }
}

// Under -g, a function that wants the pair's address is given the pair itself as one.
void pass_by_address(llvm::CallInst& call) {
  for (llvm::Use& argument : call.args()) {
    auto* load = dyn_cast<llvm::LoadInst>(argument);
    auto* slot = load != nullptr
                     ? dyn_cast<llvm::AllocaInst>(load->getPointerOperand()->stripPointerCasts())
                     : nullptr;
    if (slot != nullptr && slot->getAllocatedType()->isIntegerTy() &&
        load->getType()->isPointerTy()) {
      argument = llvm::IRBuilder<>(&call).CreateAddrSpaceCast(slot, load->getType());
      // Unless the call too says `byval`, the optimiser takes the slot for unread.
      const unsigned index = argument.getOperandNo();
      if (llvm::Type* pair = call.getParamByValType(index)) {
        call.addParamAttr(index, llvm::Attribute::getWithByValType(call.getContext(), pair));
      }
    }
  }
}

}  // namespace

void correct_complex_arguments(llvm::Module& gpu) {
  for (llvm::Function& function : gpu) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(instructions(function))) {
      if (auto* cast = dyn_cast<llvm::BitCastInst>(&each)) {
        load_as_integer(*cast);
      } else if (auto* call = dyn_cast<llvm::CallInst>(&each);
                 call != nullptr && call->getCalledOperand()->getName().contains("_debug__")) {
        pass_by_address(*call);
      }
    }
  }
}

}  // namespace gantry::plugin
