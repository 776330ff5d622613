// Counts the registers that an OpenMP kernel spends on what a CUDA kernel gets for nothing.
//
// A structure that CUDA passes by value lies in constant memory, which instructions use directly. A
// mapped one is loaded into registers, and kept there. So are a combined loop's index, stride and
// end. compiler/driver/link/register_limits.cpp takes these registers back where that pays.
#include <llvm/Analysis/CFG.h>

#include "compiler/passes/ir/pass.h"
#include "compiler/passes/openmp/kernel.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr unsigned kWordsOfLoop = 3;

unsigned words_held_by(Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  DenseMap<std::pair<Value*, int64_t>, unsigned> fields;
  // Only a thread that stays for long makes up for storing them.
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> loops;
  FindFunctionBackedges(kernel, loops);
  for (LoadInst* load : loops.size() > 1 ? all<LoadInst>(kernel) : std::vector<LoadInst*>()) {
    APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    Value* base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (isa<Argument>(base) && load->isSimple() && load->isUsedOutsideOfBlock(load->getParent())) {
      fields[{base, offset.getSExtValue()}] =
          divideCeil(layout.getTypeStoreSize(load->getType()), 4);
    }
  }
  unsigned words = kernel.hasFnAttribute(kOneLoopAttribute) ? kWordsOfLoop : 0;
  for (const auto& field : fields) {
    words += field.second;
  }
  return words;
}

void count_held_parameters(Module& module) {
  for (auto [kernel, record] : openmp_kernels(module)) {
    // The program's own launch bounds stand.
    const bool has_limit =
        kernel->hasFnAttribute("nvvm.minctasm") || kernel->hasFnAttribute("nvvm.maxnreg");
    if (const unsigned words = words_held_by(*kernel); words > 0 && !has_limit) {
      kernel->addFnAttr(kHeldWordsAttribute, std::to_string(words));
    }
  }
}
GANTRY_PASS("count-held-parameters", count_held_parameters);

}  // namespace
}  // namespace gantry::passes
