// For a local variable with an allocator, clang's code for GPUs has one global variable, which all
// threads of all teams share. All that a program can tell of an allocator is its alignment, so the
// variable becomes an ordinary local with that alignment.
//
// Clang makes the allocators that have traits in `uses_allocators` only for the CPU, and hands them
// to no inner region. It crashes wherever else they are named.
#include <llvm/IR/IRBuilder.h>

#include "compiler/marks/marks.h"
#include "compiler/plugin/corrections.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// The values of omp_allocator_handle_t.
enum Allocator : uint64_t { kDefaultMemory = 1, kLastPredefined = 8 };

constexpr int64_t kAlignmentTrait = 2;

// Null unless the expression names an allocator that the directive makes.
Expr* traits_of(const OMPExecutableDirective* maker, const Expr* allocator) {
  const auto* name =
      allocator != nullptr ? dyn_cast<DeclRefExpr>(allocator->IgnoreParenImpCasts()) : nullptr;
  if (maker == nullptr || name == nullptr) {
    return nullptr;
  }
  for (const auto* clause : maker->getClausesOfKind<OMPUsesAllocatorsClause>()) {
    for (unsigned i = 0; i < clause->getNumberOfAllocators(); ++i) {
      const OMPUsesAllocatorsClause::Data item = clause->getAllocatorData(i);
      if (cast<DeclRefExpr>(item.Allocator->IgnoreParenImpCasts())->getDecl() == name->getDecl()) {
        return item.AllocatorTraits;
      }
    }
  }
  return nullptr;
}

void align(VarDecl& variable, uint64_t bytes) {
  ASTContext& context = variable.getASTContext();
  if (llvm::isPowerOf2_64(bytes) && bytes > context.getDeclAlign(&variable).getAsAlign().value()) {
    variable.addAttr(AlignedAttr::CreateImplicit(
        context, /*IsAlignmentExpr=*/true,
        IntegerLiteral::Create(context, llvm::APInt(64, bytes), context.UnsignedLongTy, {})));
  }
}

// OpenMP asks for an array of constants.
void align_by_traits(VarDecl& variable, Expr& traits) {
  ASTContext& context = variable.getASTContext();
  const auto* array = dyn_cast_or_null<VarDecl>(traits.getReferencedDeclOfCallee());
  const auto* list =
      array != nullptr ? dyn_cast_or_null<InitListExpr>(array->getAnyInitializer()) : nullptr;
  bool is_known = list != nullptr;
  for (unsigned i = 0; is_known && i < list->getNumInits(); ++i) {
    const auto* trait = dyn_cast<InitListExpr>(list->getInit(i));
    Expr::EvalResult key;
    Expr::EvalResult value;
    is_known = trait != nullptr && trait->getInit(0)->EvaluateAsInt(key, context);
    if (is_known && key.Val.getInt() == kAlignmentTrait) {
      is_known = trait->getInit(1)->EvaluateAsInt(value, context);
      align(variable, is_known ? value.Val.getInt().getZExtValue() : 0);
    }
  }
  if (!is_known) {
    refuse(context, traits.getExprLoc(),
           "the alignment that these traits give '" + variable.getName() +
               "' is not known here; initialise them with constants, or make the allocator inside "
               "the region, with omp_init_allocator");
  }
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

void drop_allocator(VarDecl& variable, const OMPExecutableDirective* maker, bool on_gpu,
                    bool bare) {
  const auto* allocate = variable.getAttr<OMPAllocateDeclAttr>();
  // A bare kernel declares the memory that its team shares in this way.
  if (allocate == nullptr || !variable.hasLocalStorage() ||
      (bare && allocate->getAllocatorType() == OMPAllocateDeclAttr::OMPPTeamMemAlloc)) {
    return;
  }
  ASTContext& context = variable.getASTContext();
  if (Expr* traits = traits_of(maker, allocate->getAllocator())) {
    align_by_traits(variable, *traits);
  } else if (!on_gpu) {
    return;
  } else if (llvm::is_contained({OMPAllocateDeclAttr::OMPUserDefinedMemAlloc,
                                 OMPAllocateDeclAttr::OMPNullMemAlloc},
                                allocate->getAllocatorType())) {
    variable.addAttr(AnnotateAttr::CreateImplicit(context, marks::kAllocated, nullptr, 0));
  }
  if (const Expr* alignment = allocate->getAlignment()) {
    align(variable, alignment->EvaluateKnownConstInt(context).getZExtValue());
  }
  // These mean the stack. With no attribute, a firstprivate scalar would get no copy of its own.
  variable.dropAttr<OMPAllocateDeclAttr>();
  variable.addAttr(OMPAllocateDeclAttr::CreateImplicit(
      context,
      on_gpu ? OMPAllocateDeclAttr::OMPThreadMemAlloc : OMPAllocateDeclAttr::OMPDefaultMemAlloc,
      nullptr, nullptr));
}

bool makes_allocator(const OMPExecutableDirective& directive) {
  return llvm::any_of(
      directive.getClausesOfKind<OMPUsesAllocatorsClause>(), [](const auto* clause) {
        return llvm::any_of(llvm::seq(clause->getNumberOfAllocators()), [&](unsigned i) {
          return clause->getAllocatorData(i).AllocatorTraits != nullptr;
        });
      });
}

void refuse_made_allocator(const OMPExecutableDirective& maker, const DeclRefExpr& use) {
  if (traits_of(&maker, &use) != nullptr) {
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
