// Has each kernel say that it has started, if the host asks it to. After a fault NVIDIA's driver
// does not tell which of a stream's kernels it was in, and any call that put a mark between two of
// them would take as long as a launch. The first block starts before a fault can stop the GPU.
//
// It runs after the optimiser, which would otherwise keep the store in order with the kernel's
// work.
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr unsigned kGlobalMemory = 1;

void mark_start(Function& original) {
  IRBuilder<> builder(original.getContext());
  Function& kernel = *append_parameter(original, builder.getInt64Ty());
  Value* mark = kernel.getArg(kernel.arg_size() - 1);
  forget_inferred_effects(kernel);

  builder.SetInsertPoint(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* thread = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {});
  Value* block = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
  Value* is_first = builder.CreateIsNull(builder.CreateOr(thread, block));
  Value* marks = builder.CreateAnd(is_first, builder.CreateIsNotNull(mark));
  BasicBlock& entry = kernel.getEntryBlock();
  SmallVector<AllocaInst*> locals;
  copy_if(all<AllocaInst>(kernel), std::back_inserter(locals),
          std::mem_fn(&AllocaInst::isStaticAlloca));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(marks, builder.GetInsertPoint(), false));
  for (AllocaInst* local : locals) {
    local->moveBefore(entry.getTerminator()->getIterator());
  }

  Value* address = builder.CreateAnd(mark, ~(device::kStartMarks - 1));
  builder.CreateStore(builder.CreateTrunc(mark, builder.getInt8Ty()),
                      builder.CreateIntToPtr(address, builder.getPtrTy(kGlobalMemory)),
                      /*isVolatile=*/true);
  set_need(kernel, &device::KernelNeeds::takes_start_mark, 1);
}

void mark_starts(Module& module) {
  for (const auto& [kernel, record] : openmp_kernels(module)) {
    mark_start(*kernel);
  }
}
GANTRY_PASS("mark-starts", mark_starts);

}  // namespace
}  // namespace gantry::passes
