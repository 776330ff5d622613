// Makes of CUDA kernels the functions and records of device/interface/cpu.h.
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/kernels/parameters.h"
#include "compiler/passes/kernels/retarget.h"
#include "compiler/passes/kernels/steps.h"
#include "device/interface/cpu.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Of compiler/language/targets/cpu.h.
constexpr const char* kRunThrough = "__gantry_run_through";
constexpr const char* kRunInSteps = "__gantry_run_in_steps";
constexpr const char* kFail = "__gantry_fail";
constexpr const char* kBlockStatePrefix = "_ZN6gantry3cpu";

struct Kernel {
  std::string name;
  Function* step;
  cpu::KernelRecord record;
  std::vector<cpu::Parameter> parameters;
};

// Later passes add calls of these functions, so they must survive until then.
void keep_helpers(Module& module) {
  for (const char* name : {kRunThrough, kRunInSteps, kFail, kDynamicShared}) {
    if (Function* function = module.getFunction(name)) {
      appendToCompilerUsed(module, function);
    }
  }
}
GANTRY_PASS("keep-cpu-helpers", keep_helpers);

// A trap would end the whole process.
void lower_traps(Module& module) {
  Function* fail = module.getFunction(kFail);
  SmallVector<Value*> nothing;
  for (const Argument& parameter : fail->args()) {
    nothing.push_back(Constant::getNullValue(parameter.getType()));
  }
  for (CallInst* call : all<CallInst>(module)) {
    if (call->getIntrinsicID() == Intrinsic::trap) {
      IRBuilder<>(call).CreateCall(fail, nothing);
      call->eraseFromParent();
    }
  }
}

Function* declare_step(Module& module) {
  IRBuilder<> builder(module.getContext());
  Type* word = builder.getInt32Ty();
  auto* type = FunctionType::get(word, {builder.getPtrTy(), builder.getPtrTy(), word}, false);
  // External for now, so that the optimiser leaves its parameters alone.
  Function* step = Function::Create(type, GlobalValue::ExternalLinkage, "", module);
  step->addParamAttr(0, Attribute::NoAlias);
  step->addParamAttr(0, Attribute::ReadOnly);
  step->addParamAttr(
      0, Attribute::getWithAlignment(module.getContext(), Align(cpu::kBufferAlignment)));
  step->setDoesNotThrow();
  return step;
}

// The step unpacks the arguments, and calls what was the kernel.
Result<Kernel> wrap_in_step(Function& body) {
  Kernel kernel = {body.getName().str(), declare_step(*body.getParent())};
  const uint32_t bound = launch_bound(body);
  kernel.record = {
      .interface_version = cpu::kInterfaceVersion,
      .max_threads = bound != 0 ? std::min(bound, cpu::kMostThreads) : cpu::kMostThreads,
      .parameter_count = static_cast<unsigned>(body.arg_size())};

  IRBuilder<> builder(BasicBlock::Create(body.getContext(), "", kernel.step));
  SmallVector<Value*> arguments;
  const std::vector<Placement> placements = lay_out(body);
  for (const Argument& parameter : body.args()) {
    const auto [offset, bytes, alignment] = placements[parameter.getArgNo()];
    if (alignment > cpu::kBufferAlignment || offset + bytes > UINT32_MAX) {
      return error(GANTRY_ERROR_COMPILATION,
                   "a parameter of {} is too large, or aligned to over {}", describe(body),
                   cpu::kBufferAlignment);
    }
    kernel.parameters.push_back({static_cast<unsigned>(offset), static_cast<unsigned>(bytes)});
    Value* place = builder.CreatePtrAdd(kernel.step->getArg(0), builder.getInt64(offset));
    arguments.push_back(parameter.hasByValAttr() ? place
                                                 : builder.CreateLoad(parameter.getType(), place));
  }
  make_plain_function(body);
  kernel.step->setName(kernel.name + ".step");
  builder.CreateCall(&body, arguments);
  builder.CreateRet(builder.getInt32(cpu::kFinished));
  return kernel;
}

uint64_t static_shared_bytes(Function& step) {
  const FunctionSet reachable = reachable_from(step);
  uint64_t bytes = 0;
  for (GlobalVariable& variable : step.getParent()->globals()) {
    if (variable.getAddressSpace() != kSharedSpace ||
        variable.getName().starts_with(kBlockStatePrefix)) {
      continue;
    }
    convertUsersOfConstantsToInstructions({&variable});
    const bool is_used = any_of(variable.users(), [&](User* user) {
      auto* instruction = dyn_cast<Instruction>(user);
      return instruction != nullptr && reachable.contains(instruction->getFunction());
    });
    bytes += is_used ? step.getDataLayout().getTypeAllocSize(variable.getValueType()) : 0;
  }
  return bytes;
}

void add_entry(const Kernel& kernel, bool waits) {
  Module& module = *kernel.step->getParent();
  IRBuilder<> builder(module.getContext());
  Function* entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, kernel.name, module);
  entry->setVisibility(GlobalValue::ProtectedVisibility);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  SmallVector<Value*> arguments = {entry->getArg(0), kernel.step};
  if (waits) {
    arguments.push_back(builder.getInt64(kernel.record.frame_bytes));
  }
  builder.CreateCall(module.getFunction(waits ? kRunInSteps : kRunThrough), arguments);
  builder.CreateRetVoid();
  kernel.step->setLinkage(GlobalValue::InternalLinkage);
  kernel.step->addFnAttr(Attribute::AlwaysInline);
}

void add_record(const Kernel& kernel) {
  Module& module = *kernel.step->getParent();
  std::string contents(as_text(as_bytes(&kernel.record, sizeof kernel.record)));
  contents += as_text(std::as_bytes(std::span(kernel.parameters)));
  Constant* value = ConstantDataArray::getString(module.getContext(), contents, /*AddNull=*/false);
  auto* record = new GlobalVariable(module, value->getType(), true, GlobalValue::ExternalLinkage,
                                    value, kernel.name + cpu::kRecordSuffix);
  record->setVisibility(GlobalValue::ProtectedVisibility);
}

Status finish_kernel(Kernel& kernel) {
  GANTRY_ASSIGN(const std::optional<uint64_t> frame_bytes, cut_at_waits(*kernel.step));
  const uint64_t shared_bytes = static_shared_bytes(*kernel.step);
  if (shared_bytes > cpu::kMostSharedBytes || frame_bytes > cpu::kMostFrameBytes) {
    return error(GANTRY_ERROR_COMPILATION,
                 "{} has {} bytes of shared memory, and {} of locals that outlast a barrier; the "
                 "limits are {} and {}",
                 describe(*kernel.step), shared_bytes, frame_bytes.value_or(0),
                 cpu::kMostSharedBytes, cpu::kMostFrameBytes);
  }
  kernel.record.static_shared_bytes = shared_bytes;
  kernel.record.frame_bytes = frame_bytes.value_or(0);
  add_entry(kernel, frame_bytes.has_value());
  add_record(kernel);
  return {};
}

// With no wait left, nothing depends on which threads run together.
void forget_convergence(Module& module) {
  for (Function& function : module) {
    function.setNotConvergent();
  }
  for (CallInst* call : all<CallInst>(module)) {
    call->setNotConvergent();
  }
}

Status build_cpu_kernels(Module& module) {
  lower_traps(module);
  std::vector<Kernel> wrapped;
  SmallVector<Function*> steps;
  for (Function* body : kernels(module)) {
    GANTRY_ASSIGN(Kernel kernel, wrap_in_step(*body));
    steps.push_back(kernel.step);
    wrapped.push_back(std::move(kernel));
  }
  GANTRY_TRY(inline_waits_into(module, steps));
  for (Kernel& kernel : wrapped) {
    GANTRY_TRY(finish_kernel(kernel));
  }
  removeFromUsedLists(module, [](Constant*) { return true; });
  forget_convergence(module);
  return {};
}
GANTRY_PASS("build-cpu-kernels", build_cpu_kernels);

// One thread of the CPU runs a whole block, so its own variables serve as the block's.
void make_shared_variables_thread_local(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != kSharedSpace) {
      continue;
    }
    Type* type = variable.getValueType();
    auto* local = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                     Constant::getNullValue(type), "", &variable,
                                     GlobalValue::LocalDynamicTLSModel, /*AddressSpace=*/0);
    local->takeName(&variable);
    local->setAlignment(variable.getAlign());
    replace_shared_variable(
        variable, [&](IRBuilder<>& builder) { return builder.CreateThreadLocalAddress(local); });
  }
}
GANTRY_PASS("make-shared-thread-local", make_shared_variables_thread_local);

}  // namespace
}  // namespace gantry::passes
