// Makes flang's kernels keep OpenMP's rules.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/fortran/generic_pointers.h"
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

constexpr llvm::StringLiteral kParallel = "__kmpc_parallel_60";
constexpr llvm::StringLiteral kDistribute = "__kmpc_distribute_static_loop_";

using Functions = llvm::SetVector<llvm::Function*>;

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

// The part for `teams` has parameters that point to the stack, which could not be made generic.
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

// With a parallel region behind the runtime's call of the loop's body, the kernel could not be
// converted. flang 22 passes no chunk.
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

bool has_serial_code(const Functions& serial) {
  return llvm::any_of(serial, [&](const llvm::Function* part) {
    return !llvm::all_of(llvm::instructions(*part), [&](const llvm::Instruction& each) {
      return only_prepares(each, serial);
    });
  });
}

// Round a lone `parallel do`, flang has every thread run the serial code, stores and all, on its
// own copy of the team's variables. That is left so only where the code does nothing but prepare.
void fix_kernels(llvm::Module& module) {
  for (auto [kernel, record] : openmp_kernels(module)) {
    kernel->addFnAttr(kFortranAttribute);
    if ((record.get(KernelRecord::kLaunchMode) & KernelRecord::kWithMainWarp) == 0 &&
        !has_serial_code(parts_of(*kernel, false))) {
      kernel->addFnAttr(kSpmdAttribute);
      continue;
    }
    record.set(KernelRecord::kLaunchMode, KernelRecord::kWithMainWarp);
    for (llvm::CallInst* loop : calls_in(parts_of(*kernel, false), kDistribute)) {
      expand_distribute(*loop);
    }
    inline_serial_parts(*kernel);
  }
  // Flang hands a region the addresses of locals as the stack's own, and the link may have to move
  // those locals to where a team can share them.
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && can_make_pointers_generic(function)) {
      make_pointers_generic(function);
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
