// What a team keeps in shared memory.
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/callbacks.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// False if the variable is used in any other way than by loading or storing the whole of it.
bool gather_accesses(Value& address, Type* type, std::vector<Instruction*>& accesses) {
  for (Use& use : address.uses()) {
    User* user = use.getUser();
    if (isa<AddrSpaceCastOperator>(user)) {
      if (!gather_accesses(*user, type, accesses)) {
        return false;
      }
      continue;
    }
    const auto* store = dyn_cast<StoreInst>(user);
    const bool is_access = isa<LoadInst>(user) || (store && store->getValueOperand() != &address);
    if (!is_access || getLoadStoreType(user) != type) {
      return false;
    }
    accesses.push_back(cast<Instruction>(user));
  }
  return true;
}

// Null unless the functions store one constant, and nothing else.
Constant* only_value(ArrayRef<Instruction*> accesses, const FunctionSet& functions) {
  SmallPtrSet<Value*, 2> values;
  for (Instruction* access : accesses) {
    if (isa<StoreInst>(access) && functions.contains(access->getFunction())) {
      values.insert(cast<StoreInst>(access)->getValueOperand());
    }
  }
  return values.size() == 1 ? dyn_cast<Constant>(*values.begin()) : nullptr;
}

void fold(GlobalVariable& variable, Function& kernel, const FunctionSet& runnable) {
  std::vector<Instruction*> accesses;
  variable.removeDeadConstantUsers();
  if (!gather_accesses(variable, variable.getValueType(), accesses)) {
    return;
  }
  Constant* value = only_value(accesses, runnable);
  for (Instruction* access : accesses) {
    if (value != nullptr && isa<LoadInst>(access) && access->getFunction() == &kernel) {
      replace(access, value);
    }
  }
}

// A parallel region lacks a wrapper for the workers only in a kernel that clang has made SPMD.
bool is_team_level_of_spmd_loop(Function& function) {
  constexpr unsigned kWrapperOperand = 6;
  bool distributes = false;
  bool forks = false;
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef callee = call->getCalledOperand()->getName();
    distributes = distributes || callee.starts_with("__kmpc_distribute_static_init");
    forks = forks || (callee == "__kmpc_parallel_60" &&
                      isa<ConstantPointerNull>(call->getArgOperand(kWrapperOperand)));
  }
  return distributes && forks;
}

// In a combined `teams distribute parallel for`, clang gives each thread its own copy of the team's
// lastprivate variables, and then has them all write theirs back. This makes it one for each team.
// It must come before the optimiser.
void share_lastprivates(Module& program) {
  for (CallInst* allocation : calls_of(program.getFunction("__kmpc_alloc_shared"))) {
    auto* bytes = dyn_cast<ConstantInt>(allocation->getArgOperand(0));
    if (bytes == nullptr || !is_team_level_of_spmd_loop(*allocation->getFunction())) {
      continue;
    }
    for (CallInst* release : calls_of(program.getFunction("__kmpc_free_shared"))) {
      if (release->getArgOperand(0) == allocation) {
        release->eraseFromParent();
      }
    }
    Type* type = ArrayType::get(Type::getInt8Ty(program.getContext()), bytes->getZExtValue());
    auto* shared = new GlobalVariable(program, type, false, GlobalValue::InternalLinkage,
                                      UndefValue::get(type), "lastprivate", nullptr,
                                      GlobalValue::NotThreadLocal, kSharedSpace);
    shared->setAlignment(allocation->getRetAlign());
    // Otherwise the OpenMP pass may forward each thread's own store to its load.
    appendToCompilerUsed(program, shared);
    replace(allocation, ConstantExpr::getAddrSpaceCast(shared, allocation->getType()));
  }
}
GANTRY_PASS("share-lastprivates", share_lastprivates);

// Where all that a kernel can store in a shared variable is one constant, its loads become that
// constant, and the code for other modes falls away. LLVM's OpenMP pass does this too once the
// runtime is linked, but for SPIR-V it also deletes stores that other threads need.
void fold_team_state(Module& module) {
  FunctionSet through_pointers;
  for (Function& function : module) {
    if (function.hasAddressTaken() && !is_callback(function)) {
      through_pointers.insert_range(reachable_from(function));
    }
  }
  for (Function* kernel : kernels(module)) {
    FunctionSet runnable = reachable_from(*kernel);
    runnable.insert_range(through_pointers);
    for (GlobalVariable& variable : module.globals()) {
      // Only the runtime's variables are sure to be stored before any thread loads them.
      if (variable.getAddressSpace() == kSharedSpace &&
          variable.getName().starts_with("_ZN6gantry6device")) {
        fold(variable, *kernel, runnable);
      }
    }
  }
}
GANTRY_PASS("fold-team-state", fold_team_state);

}  // namespace
}  // namespace gantry::passes
