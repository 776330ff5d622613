// For a local variable with an allocator, clang's code for GPUs has one global variable, which all
// threads of all teams share. An allocator only asks for a kind of memory, so the variable becomes
// an ordinary local.
//
// Clang makes the allocators that have traits in `uses_allocators` only for the CPU, and hands them
// to no inner region. It crashes wherever else they are named.
#include <llvm/IR/IRBuilder.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// The values of omp_allocator_handle_t.
enum Allocator : uint64_t { kDefaultMemory = 1, kLastPredefined = 8 };

llvm::SmallVector<const Decl*> made_allocators(const OMPExecutableDirective& directive) {
  llvm::SmallVector<const Decl*> allocators;
  for (const auto* clause : directive.getClausesOfKind<OMPUsesAllocatorsClause>()) {
    for (unsigned i = 0; i < clause->getNumberOfAllocators(); ++i) {
      const OMPUsesAllocatorsClause::Data item = clause->getAllocatorData(i);
      if (item.AllocatorTraits != nullptr) {
        allocators.push_back(cast<DeclRefExpr>(item.Allocator->IgnoreParenImpCasts())->getDecl());
      }
    }
  }
  return allocators;
}

void replace_if_predefined(llvm::Use& allocator) {
  llvm::IRBuilder<> builder(cast<llvm::Instruction>(allocator.getUser()));
  llvm::Value* fallback = builder.getInt64(kDefaultMemory);
  llvm::Value* number = builder.CreateBitOrPointerCast(allocator, builder.getInt64Ty());
  llvm::Value* is_predefined =
      builder.CreateICmpULT(builder.CreateSub(number, fallback), builder.getInt64(kLastPredefined));
  allocator.set(builder.CreateBitOrPointerCast(
      builder.CreateSelect(is_predefined, fallback, number), allocator->getType()));
}

}  // namespace

void drop_allocator(VarDecl& variable, bool bare) {
  const auto* allocate = variable.getAttr<OMPAllocateDeclAttr>();
  // A bare kernel declares the memory that its team shares in this way.
  if (allocate == nullptr || !variable.hasLocalStorage() ||
      (bare && allocate->getAllocatorType() == OMPAllocateDeclAttr::OMPPTeamMemAlloc)) {
    return;
  }
  ASTContext& context = variable.getASTContext();
  Expr* alignment = allocate->getAlignment();
  variable.dropAttr<OMPAllocateDeclAttr>();
  if (alignment != nullptr && alignment->EvaluateKnownConstInt(context).getExtValue() >
                                  context.getDeclAlign(&variable).getQuantity()) {
    variable.addAttr(AlignedAttr::CreateImplicit(context, /*IsAlignmentExpr=*/true, alignment));
  }
}

bool makes_allocator(const OMPExecutableDirective& directive) {
  return !made_allocators(directive).empty();
}

void refuse_made_allocator(const OMPExecutableDirective& maker, const DeclRefExpr& use) {
  if (llvm::is_contained(made_allocators(maker), use.getDecl())) {
    refuse(use.getDecl()->getASTContext(), use.getLocation(),
           "clang crashes on this use of '" + use.getDecl()->getName() +
               "', which has traits in `uses_allocators`; make the allocator inside the region, "
               "with omp_init_allocator");
  }
}

// libomp gives default memory for the other predefined allocators too, but warns every time.
void use_default_memory(llvm::Module& cpu_device) {
  for (const StringRef name :
       {"__kmpc_alloc", "__kmpc_aligned_alloc", "__kmpc_free", "omp_alloc", "omp_aligned_alloc",
        "omp_calloc", "omp_aligned_calloc", "omp_realloc", "omp_free"}) {
    llvm::Function* routine = cpu_device.getFunction(name);
    // The allocators are the last arguments.
    const unsigned allocators = name == "omp_realloc" ? 2 : 1;
    if (routine == nullptr || routine->arg_size() <= allocators) {
      continue;
    }
    for (llvm::User* user : routine->users()) {
      auto* call = dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledFunction() == routine) {
        std::for_each(call->arg_end() - allocators, call->arg_end(), replace_if_predefined);
      }
    }
  }
}

}  // namespace gantry::plugin
