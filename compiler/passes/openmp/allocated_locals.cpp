// A local whose allocator the program makes as it runs must have that allocator's alignment. Clang
// evaluates no allocator for a GPU, so the runtime gives it the largest that any has asked for.
#include "compiler/marks/marks.h"
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/locals.h"
#include "compiler/passes/openmp/stack_addresses.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// The local stays where it is if that happens to suit. Otherwise it takes a block of the heap,
// which lasts until its declaration is met again or its function returns.
void place_at_run_time(AllocaInst& local, Instruction& declaration) {
  Function& function = *local.getFunction();
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  PointerType* pointer = builder.getPtrTy();
  AllocaInst* block = make_local(builder, pointer);
  builder.CreateStore(ConstantPointerNull::get(pointer), block);
  for (ReturnInst* end : all<ReturnInst>(function)) {
    builder.SetInsertPoint(end);
    call_runtime(builder, "__gantry_release_local", builder.getVoidTy(),
                 {builder.CreateLoad(pointer, block)});
  }
  Instruction* usual = local.clone();
  usual->insertBefore(local.getIterator());
  builder.SetInsertPoint(&declaration);
  move_local(local, call_runtime(builder, "__gantry_align_local", pointer,
                                 {builder.CreateAddrSpaceCast(block, pointer),
                                  builder.CreateAddrSpaceCast(usual, pointer),
                                  count_bytes(builder, local)}));
  // A jump may pass the declaration.
  spill_undominated_values(function);
}

void align_allocated_locals(Module& module) {
  const bool makes_allocators = module.getFunction("omp_init_allocator") != nullptr;
  marks::take(module, marks::kAllocated, [&](const marks::Mark& mark) {
    auto* local = dyn_cast<AllocaInst>(mark.variable);
    if (makes_allocators && local != nullptr) {
      place_at_run_time(*local, *mark.place);
    }
  });
}
GANTRY_PASS("align-allocated-locals", align_allocated_locals);

}  // namespace
}  // namespace gantry::passes
