// Folds away what the device runtime keeps in a block's memory, so that a kernel is left with the
// code for its own mode, and for only the features that it uses.
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/passes/ir/pass.h"
#include "device/interface/openmp.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Null unless the accesses store one constant, and nothing else.
Constant* only_value(ArrayRef<Instruction*> accesses) {
  SmallPtrSet<Value*, 2> values;
  for (Instruction* access : accesses) {
    if (!isa<LoadInst>(access)) {
      values.insert(isa<StoreInst>(access) ? access->getOperand(0) : access);
    }
  }
  return values.size() == 1 ? dyn_cast<Constant>(*values.begin()) : nullptr;
}

class Folder {
 public:
  explicit Folder(Function& kernel) : kernel_(kernel), runnable_(runnable_from(kernel)) {
    // Machine code in the link may call any function that is left visible to it.
    if (any_of(runnable_, [](Function* function) {
          return function->isDeclaration() && !function->isIntrinsic();
        })) {
      for (Function& function : *kernel.getParent()) {
        if (!function.hasLocalLinkage() && !function.isDeclaration() && !is_kernel(function)) {
          runnable_.insert_range(runnable_from(function));
        }
      }
    }
  }

  void fold(GlobalVariable& variable) {
    variable.removeDeadConstantUsers();
    std::vector<Instruction*> accesses;
    for (const Use* use : accesses_through(variable).value_or(std::vector<Use*>())) {
      accesses.push_back(cast<Instruction>(use->getUser()));
    }
    if (any_of(accesses, IsaPred<CallInst>)) {
      return;
    }
    std::erase_if(accesses,
                  [&](Instruction* access) { return !runnable_.contains(access->getFunction()); });
    auto is_own = [&](Instruction* access) { return access->getFunction() == &kernel_; };
    auto is_own_load = [&](Instruction* access) { return is_own(access) && isa<LoadInst>(access); };
    if (any_of(accesses, is_own_load) &&
        all_equal(map_range(accesses, std::mem_fn(&Instruction::getAccessType)))) {
      Constant* value = variable.getValueType()->isArrayTy() ? nullptr : only_value(accesses);
      if (value != nullptr || variable.getName().starts_with(device::kKnownPrefix)) {
        const SmallVector<Instruction*> own(make_filter_range(accesses, is_own));
        std::erase_if(accesses, is_own_load);
        value != nullptr ? replace_loads(own, value) : forward_stores(own);
      }
    }
    if (all_of(accesses, IsaPred<StoreInst>)) {
      for (Instruction* store : make_filter_range(accesses, is_own)) {
        store->eraseFromParent();
      }
    }
  }

  void finish() {
    if (!copies_.empty()) {
      DominatorTree tree(kernel_);
      PromoteMemToReg(copies_, tree);
    }
  }

 private:
  static void replace_loads(ArrayRef<Instruction*> accesses, Value* value) {
    for (Instruction* access : accesses) {
      if (isa<LoadInst>(access)) {
        replace(access, value);
      }
    }
  }

  void forward_stores(ArrayRef<Instruction*> accesses) {
    IRBuilder<> builder(accesses.front());
    AllocaInst* copy = copies_.emplace_back(make_local(builder, accesses.front()->getAccessType()));
    for (Instruction* access : accesses) {
      builder.SetInsertPoint(access);
      if (auto* store = dyn_cast<StoreInst>(access)) {
        builder.CreateStore(store->getValueOperand(), copy);
      } else {
        replace(access, builder.CreateLoad(access->getType(), copy));
      }
    }
  }

  Function& kernel_;
  FunctionSet runnable_;
  SmallVector<AllocaInst*> copies_;
};

// A kernel's load of a variable becomes the one constant that it can store there, or for a `known`
// variable its own last store. Its stores go once nothing that it can run loads them.
void fold_team_state(Module& module) {
  for (Function* kernel : kernels(module)) {
    Folder folder(*kernel);
    for (GlobalVariable& variable : module.globals()) {
      // Only the runtime's variables are sure to be stored before any thread loads them.
      if (variable.getAddressSpace() == kSharedSpace &&
          variable.getName().starts_with("_ZN6gantry6device")) {
        folder.fold(variable);
      }
    }
    folder.finish();
  }
}
GANTRY_PASS("fold-team-state", fold_team_state);

}  // namespace
}  // namespace gantry::passes
