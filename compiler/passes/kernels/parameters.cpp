#include "compiler/passes/kernels/parameters.h"

namespace gantry::passes {

using namespace llvm;

std::vector<Placement> lay_out(const Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  std::vector<Placement> parameters;
  uint64_t end = 0;
  for (const Argument& parameter : kernel.args()) {
    Type* structure = parameter.getPointeeInMemoryValueType();
    Type* type = structure != nullptr ? structure : parameter.getType();
    // On any other pointer, the attribute is about what it points to.
    const MaybeAlign stated = structure != nullptr ? parameter.getParamAlign() : MaybeAlign();
    const Align alignment = layout.getValueOrABITypeAlignment(stated, type);
    const uint64_t offset = alignTo(end, alignment);
    end = offset + layout.getTypeAllocSize(type);
    parameters.push_back({offset, end - offset, alignment});
  }
  return parameters;
}

}  // namespace gantry::passes
