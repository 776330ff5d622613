#include "compiler/passes/openmp/kernel.h"

#include <llvm/IR/ConstantFold.h>

namespace gantry::passes {

using namespace llvm;

std::optional<KernelRecord> KernelRecord::of(Function& kernel) {
  GlobalVariable* variable =
      kernel.getParent()->getNamedGlobal((kernel.getName() + "_kernel_environment").str());
  return variable != nullptr ? std::optional(KernelRecord(variable)) : std::nullopt;
}

int64_t KernelRecord::get(Field field) const {
  const Constant* configuration = variable_->getInitializer()->getAggregateElement(0U);
  return cast<ConstantInt>(configuration->getAggregateElement(field))->getSExtValue();
}

void KernelRecord::set(Field field, int64_t value) const {
  Type* type = ExtractValueInst::getIndexedType(variable_->getValueType(), {0, field});
  variable_->setInitializer(ConstantFoldInsertValueInstruction(
      variable_->getInitializer(), ConstantInt::getSigned(type, value), {0, field}));
}

std::vector<std::pair<Function*, KernelRecord>> openmp_kernels(Module& module) {
  std::vector<std::pair<Function*, KernelRecord>> found;
  for (Function* kernel : kernels(module)) {
    if (const std::optional<KernelRecord> record = KernelRecord::of(*kernel)) {
      found.emplace_back(kernel, *record);
    }
  }
  return found;
}

void set_need(Function& kernel, uint32_t device::KernelNeeds::* figure, uint64_t value) {
  Module& module = *kernel.getParent();
  const std::string name = kernel.getName().str() + device::kNeedsSuffix;
  device::KernelNeeds needs{};
  GlobalVariable* variable = module.getNamedGlobal(name);
  if (variable == nullptr && value == 0) {
    return;
  }
  if (variable != nullptr && !variable->getInitializer()->isNullValue()) {
    const auto* figures = cast<ConstantDataArray>(variable->getInitializer());
    std::memcpy(&needs, figures->getRawDataValues().data(), sizeof needs);
  }
  needs.*figure = std::min<uint64_t>(value, UINT32_MAX);
  const auto words = std::bit_cast<std::array<uint32_t, sizeof needs / sizeof(uint32_t)>>(needs);
  Constant* figures = ConstantDataArray::get(module.getContext(), ArrayRef(words));
  if (variable == nullptr) {
    variable = new GlobalVariable(module, figures->getType(), /*isConstant=*/true,
                                  GlobalValue::WeakODRLinkage, nullptr, name);
    variable->setVisibility(GlobalValue::ProtectedVisibility);
  }
  variable->setInitializer(figures);
}

}  // namespace gantry::passes
