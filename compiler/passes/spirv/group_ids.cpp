// Has only kernels ask for their work-group's id, and hand it to the functions that need it.
//
// In any other function, Intel's compiler before 1.0.13181 copies the 64-byte register that holds
// the id on Ponte Vecchio into a variable of 32 bytes. That overwrites another variable, or crashes
// the compiler.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr const char* kGroupId = "_Z26__spirv_BuiltInWorkgroupIdi";

void hand_down(std::vector<CallInst*> requests) {
  FunctionSet with_parameter;
  while (!requests.empty()) {
    CallInst* request = requests.back();
    requests.pop_back();
    Function* asker = request->getFunction();
    if (is_kernel(*asker)) {
      continue;
    }
    if (!with_parameter.contains(asker)) {
      asker = append_parameter(*asker, request->getType());
      with_parameter.insert(asker);
      for (CallInst* call : calls_of(asker)) {
        requests.push_back(IRBuilder<>(call).Insert(cast<CallInst>(request->clone())));
        append_argument(call, requests.back());
      }
    }
    replace(request, std::prev(asker->arg_end()));
  }
}

// No indirect call may be left.
void hand_down_group_ids(Module& module) {
  for (const uint64_t axis : {0, 1, 2}) {
    std::vector<CallInst*> requests = calls_of(module.getFunction(kGroupId));
    std::erase_if(requests, [&](CallInst* request) {
      return !cast<ConstantInt>(request->getArgOperand(0))->equalsInt(axis);
    });
    hand_down(std::move(requests));
  }
}
GANTRY_PASS("hand-down-group-ids", hand_down_group_ids);

}  // namespace
}  // namespace gantry::passes
