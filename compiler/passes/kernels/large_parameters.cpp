// Tells the host what a kernel's parameters are, and lifts the vendors' limits on their size.
#include "compiler/passes/ir/pass.h"
#include "compiler/passes/kernels/parameters.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Zero unless it is a structure: `byval` on NVIDIA and Intel, and `byref` on AMD.
uint64_t structure_bytes(const Argument& parameter) {
  Type* type = parameter.getPointeeInMemoryValueType();
  return type != nullptr ? parameter.getParent()->getDataLayout().getTypeAllocSize(type) : 0;
}

uint64_t all_bytes(const Function& kernel) {
  const std::vector<Placement> parameters = lay_out(kernel);
  return parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
}

void list_signatures(Unit& unit) {
  for (const Function* kernel : kernels(*unit.module)) {
    std::vector<compiler::Parameter> parameters;
    for (const Placement& parameter : lay_out(*kernel)) {
      parameters.push_back({parameter.offset, parameter.bytes});
    }
    unit.manifest.signatures.push_back({kernel->getName().str(), std::move(parameters)});
  }
}
GANTRY_PASS("list-signatures", list_signatures);

// Each thread may change its own copy. Where none does, the optimiser reads the original instead.
void make_pointer(Argument& parameter, uint64_t bytes) {
  if (parameter.hasByValAttr()) {
    BasicBlock& entry = parameter.getParent()->getEntryBlock();
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    AllocaInst* copy = make_local(builder, parameter.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &parameter, copy->getAlign(), bytes);
    parameter.removeAttr(Attribute::Alignment);
    parameter.addAttr(Attribute::getWithAlignment(parameter.getContext(), copy->getAlign()));
  }
  parameter.removeAttr(Attribute::ByVal);
  parameter.removeAttr(Attribute::ByRef);
  parameter.addAttr(Attribute::NoAlias);
  parameter.addAttr(Attribute::ReadOnly);
  parameter.addAttr(Attribute::getWithDereferenceableBytes(parameter.getContext(), bytes));
}

// Until a kernel's parameters fit, its largest structure becomes a pointer to a copy in device
// memory. The manifest says which, and the launch makes the copy.
void lower_large_parameters(Unit& unit) {
  // Every driver takes this much. Intel's take 2 KiB, and NVIDIA's recent ones 32.
  const uint64_t most_bytes = unit.job.vendor == kIntel ? kKiB : 4 * kKiB;
  auto is_smaller = [](const Argument& a, const Argument& b) {
    return structure_bytes(a) < structure_bytes(b);
  };
  for (Function* kernel : kernels(*unit.module)) {
    while (all_bytes(*kernel) > most_bytes) {
      Argument& largest = *max_element(kernel->args(), is_smaller);
      const uint64_t bytes = structure_bytes(largest);
      if (bytes <= sizeof(void*) ||
          largest.getParamAlign().valueOrOne() > compiler::IndirectParameter::kAlignment) {
        break;  // the vendor's compiler or driver may still accept the kernel
      }
      unit.manifest.indirect_parameters.push_back(
          {kernel->getName().str(), largest.getArgNo(), bytes});
      make_pointer(largest, bytes);
    }
  }
}
GANTRY_PASS("lower-large-parameters", lower_large_parameters);

}  // namespace
}  // namespace gantry::passes
