#include "compiler/passes/openmp/regions.h"

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/fork.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// A body first takes two pointers to thread numbers.
constexpr unsigned kOwnParameters = 2;

// It takes the team's size, and then the body's arguments.
Function* make_region(Function& body) {
  IRBuilder<> builder(body.getContext());
  SmallVector<Type*> types = {builder.getInt32Ty()};
  append_range(types, body.getFunctionType()->params().drop_front(kOwnParameters));
  Function* region = make_function(body, body.getName() + ".region", builder.getVoidTy(), types);
  region->addFnAttr(kRegionAttribute);
  region->addFnAttr(Attribute::NoInline);

  builder.SetInsertPoint(&region->getEntryBlock());
  Value* number = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), number);
  Value* takes_part = ask_runtime(builder, "__gantry_enter_region", {region->getArg(0)});
  CallInst* leave = call_runtime(builder, "__gantry_leave_region", builder.getVoidTy());
  builder.CreateRetVoid();

  builder.SetInsertPoint(SplitBlockAndInsertIfThen(takes_part, leave->getIterator(), false));
  SmallVector<Value*> arguments;
  for (const Argument& parameter : body.args()) {
    const unsigned index = parameter.getArgNo();
    arguments.push_back(index < kOwnParameters
                            ? builder.CreateAddrSpaceCast(number, parameter.getType())
                            : region->getArg(index - kOwnParameters + 1));
  }
  builder.CreateCall(&body, arguments);
  return region;
}

void lower_region(CallInst& fork) {
  IRBuilder<> builder(&fork);
  Function* region = make_region(body_of(fork));
  SmallVector<Value*> arguments = {ask_size_of(fork, builder)};
  // The compiler has stored each as a pointer.
  for (const Argument& parameter : drop_begin(region->args())) {
    Type* word = builder.getPtrTy();
    Value* value = builder.CreateLoad(
        word, builder.CreateConstGEP1_32(word, fork.getArgOperand(kForkArguments),
                                         parameter.getArgNo() - 1));
    arguments.push_back(builder.CreatePointerCast(value, parameter.getType()));
  }
  builder.CreateCall(region, arguments);
  fork.eraseFromParent();
}

// The runtime is left only to count threads and levels, so a region may use any number of
// variables.
void lower_regions(Module& module) {
  for (CallInst* fork : all<CallInst>(module)) {
    if (is_fork(*fork)) {
      lower_region(*fork);
    }
  }
}
GANTRY_PASS("lower-regions", lower_regions);

// A kernel can be converted only if it starts all its regions itself. At -O0 the program's own code
// stays as it is; but round a lone parallel construct there is only the compiler's.
void gather_serial_code(Module& module) {
  const FunctionSet forking = leading_to(module, is_collective);
  for (auto [kernel, record] : openmp_kernels(module)) {
    const bool is_compilers = record.get(KernelRecord::kLaunchMode) == KernelRecord::kByThreads;
    for (Function* part : serial_code_of(*kernel)) {
      const bool is_outlined = part->getName().starts_with(kernel->getName());
      if (part != kernel && forking.contains(part) && !is_collective(*part) &&
          (!part->hasFnAttribute(Attribute::NoInline) || (is_compilers && is_outlined)) &&
          !is_recursive(*part)) {
        inline_always(*part);
      }
    }
  }
}
GANTRY_PASS("gather-serial-code", gather_serial_code);

}  // namespace
}  // namespace gantry::passes
