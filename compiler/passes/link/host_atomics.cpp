// Makes a program's atomics hold on an AMD GPU when they reach the host's memory. PCIe carries only
// integer addition, swap and compare-and-swap, and most chips silently drop any other operation.
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Clang makes this promise for every atomic. Without it the back end builds a compare-and-swap
// loop where the chip needs one, unless the user has also ruled out fine-grained memory.
constexpr StringLiteral kInDeviceMemory = "amdgpu.no.remote.memory";
// Such a chip drops nothing: its operations are atomic at least among the device's own threads.
constexpr StringLiteral kKeepsAtomics = "+agent-scope-fine-grained-remote-memory-atomics";

bool is_variable_of_image(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, IsaPred<GlobalVariable>);
}

Status allow_host_atomics(Unit& unit) {
  GANTRY_ASSIGN(const bool keeps_atomics, chip_has(*unit.module, unit.job, kKeepsAtomics));
  // OpenMP makes no operation atomic against another device, whereas atomicOr_system is.
  const bool needs_no_loops = unit.job.source == kOpenMp && keeps_atomics;
  for (AtomicRMWInst* update : all<AtomicRMWInst>(*unit.module)) {
    if (is_variable_of_image(update->getPointerOperand())) {
      update->setMetadata(kInDeviceMemory, MDNode::get(update->getContext(), {}));
    } else if (!needs_no_loops) {
      update->setMetadata(kInDeviceMemory, nullptr);
      if (update->getOperation() == AtomicRMWInst::Sub) {
        update->setOperation(AtomicRMWInst::Add);
        update->setOperand(1, IRBuilder<>(update).CreateNeg(update->getValOperand()));
      }
    }
  }
  return {};
}
GANTRY_PASS("allow-host-atomics", allow_host_atomics);

}  // namespace
}  // namespace gantry::passes
