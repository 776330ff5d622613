// The back end loses predecessors of a phi of a structure, such as Fortran's complex numbers make.
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

void split(PHINode& phi) {
  auto* record = dyn_cast<StructType>(phi.getType());
  if (record == nullptr) {
    return;
  }
  IRBuilder<> after(phi.getParent(), phi.getParent()->getFirstInsertionPt());
  Value* whole = PoisonValue::get(record);
  SmallVector<PHINode*> parts;
  for (auto [index, type] : enumerate(record->elements())) {
    PHINode* part =
        parts.emplace_back(IRBuilder<>(&phi).CreatePHI(type, phi.getNumIncomingValues()));
    for (auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
      // A switch may lead here more than once, and must then bring the same value.
      const int earlier = part->getBasicBlockIndex(from);
      part->addIncoming(earlier >= 0
                            ? part->getIncomingValue(earlier)
                            : IRBuilder<>(from->getTerminator()).CreateExtractValue(value, index),
                        from);
    }
    whole = after.CreateInsertValue(whole, part, index);
  }
  replace(&phi, whole);
  for (PHINode* part : parts) {
    split(*part);
  }
}

void split_record_phis(Module& module) {
  for (PHINode* phi : all<PHINode>(module)) {
    split(*phi);
  }
}
GANTRY_PASS("split-record-phis", split_record_phis);

}  // namespace
}  // namespace gantry::passes
