// Makes flang's kernels keep OpenMP's rules.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/fortran/generic_pointers.h"
#include "compiler/passes/fortran/shared_locals.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

constexpr uint8_t kGenericMode = 1;
constexpr unsigned kNeedsWorkerLoopField = 0;
constexpr unsigned kModeField = 2;

constexpr llvm::StringLiteral kStart = "__kmpc_target_init";
constexpr llvm::StringLiteral kParallel = "__kmpc_parallel_60";
constexpr llvm::StringLiteral kDistribute = "__kmpc_distribute_static_loop_";
constexpr unsigned kConditionArgument = 2;
constexpr unsigned kBodyArgument = 5;
constexpr unsigned kWrapperArgument = 6;

using Functions = llvm::SetVector<llvm::Function*>;

Functions functions_of(llvm::Module& module) {
  return {llvm::from_range, llvm::make_pointer_range(module)};
}

// `name` may leave off a suffix for the type.
bool calls(const llvm::Instruction& instruction, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(name);
}

std::vector<llvm::CallInst*> calls_in(const Functions& functions, llvm::StringRef name) {
  std::vector<llvm::CallInst*> found;
  for (llvm::Function* function : functions) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (calls(instruction, name)) {
        found.push_back(llvm::cast<llvm::CallInst>(&instruction));
      }
    }
  }
  return found;
}

// The kernel, and what flang has outlined from it, which has its name as a prefix.
Functions parts_of(llvm::Function& kernel, bool enters_parallel_regions) {
  const std::string prefix = kernel.getName().str() + ".";
  Functions parts;
  parts.insert(&kernel);
  for (size_t i = 0; i < parts.size(); ++i) {
    for (llvm::Instruction& instruction : llvm::instructions(*parts[i])) {
      if (!enters_parallel_regions && calls(instruction, kParallel)) {
        continue;
      }
      for (llvm::Value* operand : instruction.operands()) {
        auto* part = llvm::dyn_cast<llvm::Function>(operand->stripPointerCasts());
        if (part != nullptr && part->getName().starts_with(prefix)) {
          parts.insert(part);
        }
      }
    }
  }
  return parts;
}

llvm::GlobalVariable& environment_of(const llvm::CallInst& start) {
  return *llvm::cast<llvm::GlobalVariable>(start.getArgOperand(0)->stripPointerCasts());
}

uint64_t mode_of(const llvm::CallInst& start) {
  const llvm::Constant* configuration =
      environment_of(start).getInitializer()->getAggregateElement(0U);
  return llvm::cast<llvm::ConstantInt>(configuration->getAggregateElement(kModeField))
      ->getZExtValue();
}

void make_generic(llvm::CallInst& start) {
  llvm::IRBuilder<> builder(&start);
  llvm::Constant* mode = builder.getInt8(kGenericMode);
  llvm::GlobalVariable& environment = environment_of(start);
  auto set = [&](unsigned field, llvm::Constant* value) {
    environment.setInitializer(
        llvm::ConstantFoldInsertValueInstruction(environment.getInitializer(), value, {0, field}));
  };
  set(kModeField, mode);
  set(kNeedsWorkerLoopField, builder.getInt8(1));
  const std::string twin = start.getFunction()->getName().str() + "_exec_mode";
  if (llvm::GlobalVariable* variable = start.getModule()->getNamedGlobal(twin)) {
    variable->setInitializer(mode);
  }
}

// What a worker calls: it fetches the region's arguments, and passes them to the body.
void give_wrapper(llvm::CallInst& region) {
  auto& body =
      *llvm::cast<llvm::Function>(region.getArgOperand(kBodyArgument)->stripPointerCasts());
  llvm::Module& module = *body.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  auto* wrapper = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt16Ty(), builder.getInt32Ty()},
                              false),
      llvm::Function::InternalLinkage, body.getName() + "_wrapper", module);
  wrapper->addFnAttrs(llvm::AttrBuilder(module.getContext(), body.getAttributes().getFnAttrs()));
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", wrapper));
  auto local = [&](llvm::Type* type) {
    return builder.CreateAddrSpaceCast(builder.CreateAlloca(type), pointer);
  };
  llvm::Value* thread = local(builder.getInt32Ty());
  llvm::Value* list = local(pointer);
  builder.CreateStore(wrapper->getArg(1), thread);
  builder.CreateCall(
      module.getOrInsertFunction("__kmpc_get_shared_variables", builder.getVoidTy(), pointer),
      list);
  llvm::Value* first = builder.CreateLoad(pointer, list);
  std::vector<llvm::Value*> arguments = {thread, thread};
  for (unsigned i = 0; arguments.size() < body.arg_size(); ++i) {
    arguments.push_back(builder.CreateLoad(pointer, builder.CreateConstGEP1_32(pointer, first, i)));
  }
  builder.CreateCall(&body, arguments);
  builder.CreateRetVoid();
  region.setArgOperand(kWrapperArgument, wrapper);
}

// The region's shared variables are still on the stack, which other threads cannot reach. So it
// gets one thread, except in an SPMD kernel, where every thread has its own copy. It needs a
// wrapper all the same, or the optimiser crashes.
void keep_from_workers(llvm::CallInst& region) {
  llvm::IRBuilder<> builder(&region);
  llvm::Value* is_spmd = builder.CreateCall(
      region.getModule()->getOrInsertFunction("__kmpc_is_spmd_exec_mode", builder.getInt8Ty()));
  llvm::Value* condition =
      builder.CreateSelect(builder.CreateIsNotNull(is_spmd),
                           region.getArgOperand(kConditionArgument), builder.getInt32(0));
  region.setArgOperand(kConditionArgument, condition);
  give_wrapper(region);
}

// Only the main thread is to run what flang has put before the kernel's start.
void start_first(llvm::CallInst& start) {
  llvm::Function& kernel = *start.getFunction();
  llvm::BasicBlock& serial = kernel.getEntryBlock();
  auto* entry = llvm::BasicBlock::Create(kernel.getContext(), "", &kernel, &serial);
  auto* worker_ends = llvm::BasicBlock::Create(kernel.getContext(), "", &kernel);
  llvm::IRBuilder<> builder(worker_ends);
  builder.CreateRetVoid();

  for (llvm::Instruction& instruction : llvm::make_early_inc_range(serial)) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) {
      instruction.moveBefore(*entry, entry->end());
    }
  }
  llvm::Value* is_main = builder.getInt32(-1);
  start.replaceAllUsesWith(is_main);
  start.moveBefore(*entry, entry->end());
  builder.SetInsertPoint(entry);
  builder.CreateCondBr(builder.CreateICmpEQ(&start, is_main), &serial, worker_ends);
}

// The optimiser would not see a parallel region behind the runtime's call of the loop's body, and
// would leave the kernel without workers. flang 22 passes no chunk.
void expand_distribute(llvm::CallInst& call) {
  llvm::Module& module = *call.getModule();
  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&call);
  auto* test = llvm::BasicBlock::Create(module.getContext(), "", before->getParent(), after);
  auto* step = llvm::BasicBlock::Create(module.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, test);

  llvm::IRBuilder<> builder(before->getTerminator());
  auto ask = [&](const char* routine) {
    llvm::Value* answer =
        builder.CreateCall(module.getOrInsertFunction(routine, builder.getInt32Ty()));
    return builder.CreateZExt(answer, builder.getInt64Ty());
  };
  llvm::Value* first = ask("omp_get_team_num");
  llvm::Value* teams = ask("omp_get_num_teams");
  llvm::Value* count = call.getArgOperand(3);

  builder.SetInsertPoint(test);
  llvm::PHINode* iteration = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.CreateCondBr(
      builder.CreateICmpULT(iteration, builder.CreateZExt(count, iteration->getType())), step,
      after);
  builder.SetInsertPoint(step);
  builder.CreateCall(llvm::cast<llvm::Function>(call.getArgOperand(1)->stripPointerCasts()),
                     {builder.CreateTrunc(iteration, count->getType()), call.getArgOperand(2)});
  iteration->addIncoming(first, before);
  iteration->addIncoming(builder.CreateAdd(iteration, teams), step);
  builder.CreateBr(test);
  call.eraseFromParent();
}

// Inlined, the parts need only one shared frame. Also, the part for `teams` has parameters that
// point to the stack, which could not be made generic.
void inline_serial_parts(llvm::Function& kernel) {
  for (llvm::Function* part : parts_of(kernel, false)) {
    auto* call = part->hasOneUse() ? llvm::dyn_cast<llvm::CallInst>(part->user_back()) : nullptr;
    llvm::InlineFunctionInfo notes;
    if (call != nullptr && call->getCalledOperand() == part &&
        InlineFunction(*call, notes, false, nullptr, false).isSuccess()) {
      part->eraseFromParent();
    }
  }
}

void fix_serial_kernel(llvm::CallInst& start) {
  llvm::Function& kernel = *start.getFunction();
  make_generic(start);
  for (llvm::CallInst* loop : calls_in(parts_of(kernel, false), kDistribute)) {
    expand_distribute(*loop);
  }
  inline_serial_parts(kernel);
  const Functions all = parts_of(kernel, true);
  const Functions serial = parts_of(kernel, false);
  const std::vector<llvm::CallInst*> regions = calls_in(serial, kParallel);
  if (regions.empty() ||
      !llvm::all_of(all, [](auto* part) { return can_make_pointers_generic(*part); }) ||
      !llvm::all_of(serial, [](auto* part) { return can_share_locals(*part); })) {
    return;
  }
  for (llvm::Function* part : all) {
    make_pointers_generic(*part);
  }
  for (llvm::Function* part : serial) {
    share_locals(*part);
  }
  start_first(start);
  for (llvm::CallInst* region : regions) {
    give_wrapper(*region);
  }
}

// Whether all threads may run the instruction, because it writes only to the thread's own stack.
bool only_prepares(const llvm::Instruction& instruction, const Functions& serial) {
  auto is_local = [](const llvm::Value* address) {
    return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address));
  };
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return is_local(store->getPointerOperand());
  }
  if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    return is_local(copy->getDest());
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return !instruction.mayWriteToMemory() || calls(instruction, "__kmpc_") ||
         calls(instruction, "llvm.") ||
         (call != nullptr && serial.contains(call->getCalledFunction()));
}

bool has_serial_code(const llvm::CallInst& start, const Functions& serial) {
  return (mode_of(start) & kGenericMode) != 0 ||
         llvm::any_of(serial, [&](const llvm::Function* part) {
           return !llvm::all_of(llvm::instructions(*part), [&](const llvm::Instruction& each) {
             return only_prepares(each, serial);
           });
         });
}

// In a combined loop flang reduces across teams before it leaves the parallel region.
void fix_teams_reductions(llvm::Function& kernel, const Functions& serial) {
  for (llvm::CallInst* call : calls_in(parts_of(kernel, true), "__kmpc_nvptx_teams_reduce")) {
    if (!serial.contains(call->getFunction())) {
      call->setCalledFunction(kernel.getParent()->getOrInsertFunction(
          "__gantry_teams_reduce_in_parallel", call->getFunctionType()));
    }
  }
}

// Round a lone `parallel do`, flang has every thread run the serial code, stores and all, on its
// own copy of the team's variables. In other kernels with serial code it gives the workers no way
// to start a region. Both become generic kernels as clang would write them.
void fix_kernels(llvm::Module& module) {
  Functions run_by_all_threads;
  for (llvm::CallInst* start : calls_in(functions_of(module), kStart)) {
    const Functions serial = parts_of(*start->getFunction(), false);
    fix_teams_reductions(*start->getFunction(), serial);
    if (has_serial_code(*start, serial)) {
      fix_serial_kernel(*start);
    } else {
      run_by_all_threads.insert_range(serial);
    }
  }
  for (llvm::CallInst* region : calls_in(functions_of(module), kParallel)) {
    if (llvm::isa<llvm::ConstantPointerNull>(region->getArgOperand(kWrapperArgument)) &&
        !run_by_all_threads.contains(region->getFunction())) {
      keep_from_workers(*region);
    }
  }
}
GANTRY_PASS("fix-flang-kernels", fix_kernels);

// Gives functions the attributes that clang would. Any function may contain a barrier, and the link
// may drop one that no kernel calls.
void fix_attributes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) {
      continue;
    }
    function.removeFnAttr(llvm::Attribute::NoSync);
    function.setConvergent();
    if (function.hasExternalLinkage()) {
      function.setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
  }
}
GANTRY_PASS("fix-flang-attributes", fix_attributes);

}  // namespace
}  // namespace gantry::passes
