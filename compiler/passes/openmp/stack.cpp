// Gives a kernel that recurses a stack to suit it, and a message if that is not enough. A GPU's own
// report does not name the stack, and an AMD GPU may carry on in another thread's.
#include <llvm/ADT/SetVector.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// For the next call and for the report. The true figure is not known until the back end has run.
constexpr uint64_t kSavedRegisterBytes = 512;
// The GPU reserves a stack for every thread that it can hold, so 16 KiB take a twentieth of its
// memory.
constexpr uint64_t kLeastBytes = 16 << 10;
constexpr uint64_t kMostBytes = 64 << 10;
constexpr uint64_t kWantedDepth = 128;
// A back end cannot size the stack behind a call through a pointer, and a driver then gives about
// twice this much.
constexpr uint64_t kBytesThatAlwaysFit = 512;

// The runtime calls a function whose address it is given, such as a task's.
class CallGraph {
 public:
  explicit CallGraph(Module& module) {
    const SmallVector<Function*> targets(
        make_pointer_range(make_filter_range(module, may_be_called_indirectly)));
    for (CallInst* call : all<CallInst>(module)) {
      auto& own = callees_[call->getFunction()];
      for (Value* operand : call->operands()) {
        if (auto* callee = dyn_cast<Function>(operand); callee && !callee->isDeclaration()) {
          own.insert(callee);
        }
      }
      if (call->isIndirectCall()) {
        own.insert_range(make_filter_range(targets, [&](Function* target) {
          return target->getFunctionType() == call->getFunctionType();
        }));
      }
    }
  }

  // At any depth.
  SetVector<Function*> called_by(Function& root) {
    SetVector<Function*> found(from_range, callees_[&root]);
    for (size_t i = 0; i < found.size(); ++i) {
      found.insert_range(callees_[found[i]]);
    }
    return found;
  }

 private:
  DenseMap<Function*, SmallSetVector<Function*, 8>> callees_;
};

uint64_t local_bytes_of(ArrayRef<Function*> functions) {
  uint64_t bytes = 0;
  for (Function* function : functions) {
    for (const AllocaInst* local : all<AllocaInst>(*function)) {
      bytes += local->getAllocationSize(function->getDataLayout()).value_or(TypeSize::getZero());
    }
  }
  return bytes;
}

void guard_recursion(Module& module) {
  CallGraph graph(module);
  FunctionSet recursive;
  uint64_t bytes_to_recurse = kLeastBytes;
  for (Function& function : module) {
    const SetVector<Function*> below = graph.called_by(function);
    if (below.contains(&function)) {
      IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      call_runtime(builder, "__gantry_check_stack", builder.getVoidTy(),
                   {builder.getInt32(local_bytes_of(below.getArrayRef()) + kSavedRegisterBytes)});
      forget_inferred_effects(function);
      recursive.insert(&function);
      bytes_to_recurse =
          std::clamp(local_bytes_of(&function) * kWantedDepth, bytes_to_recurse, kMostBytes);
    }
  }

  // All get the same, since the image has one variable for it.
  SmallVector<Function*> needy;
  uint64_t fixed_bytes = 0;
  for (Function* kernel : kernels(module)) {
    const SetVector<Function*> below = graph.called_by(*kernel);
    const uint64_t bytes = local_bytes_of(kernel) + local_bytes_of(below.getArrayRef());
    if (any_of(below, [&](Function* callee) {
          return recursive.contains(callee) ||
                 (bytes > kBytesThatAlwaysFit && may_be_called_indirectly(*callee) &&
                  !callee->hasFnAttribute(Attribute::AlwaysInline));
        })) {
      needy.push_back(kernel);
      fixed_bytes = std::max(fixed_bytes, bytes);
    }
  }
  for (Function* kernel : needy) {
    set_need(*kernel, &device::KernelNeeds::stack_bytes,
             alignTo(2 * fixed_bytes + bytes_to_recurse, 16));
  }
}
GANTRY_PASS("guard-recursion", guard_recursion);

}  // namespace
}  // namespace gantry::passes
