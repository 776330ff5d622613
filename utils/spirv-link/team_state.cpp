#include "utils/spirv-link/team_state.h"

#include "utils/spirv-link/calls.h"

namespace gantry::spirv {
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

}  // namespace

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
      // The runtime's are the ones that every thread is sure to store before it loads.
      if (variable.getAddressSpace() == kWorkgroupSpace &&
          variable.getName().starts_with("_ZN6gantry6device")) {
        fold(variable, *kernel, runnable);
      }
    }
  }
}

}  // namespace gantry::spirv
