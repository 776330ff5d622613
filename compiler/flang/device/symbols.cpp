#include "compiler/flang/device/symbols.h"

#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>

#include "compiler/flang/ir/marks.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {

using llvm::GlobalValue;

SharedSymbols::SharedSymbols(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (const auto facts = function->getAttrOfType<mlir::DenseI32ArrayAttr>(kKernel)) {
      kernels_.push_back({function.getSymName().str(), facts[0] != 0, facts[1]});
    }
    if (const auto kernel = function->getAttrOfType<mlir::StringAttr>(kRunsKernel)) {
      hosts_versions_.emplace_back(function.getSymName(), kernel.getValue());
    }
  }
  for (auto variable : module.getOps<LLVM::GlobalOp>()) {
    if (const auto is_link = variable->getAttrOfType<mlir::BoolAttr>(kDeclared)) {
      variables_.push_back({variable.getSymName().str(), is_link.getValue()});
    }
  }
  // The dialect's flags are libomptarget's, each one place lower.
  requirements_ = static_cast<uint64_t>(cast<omp::OffloadModuleInterface>(*module).getRequires())
                  << 1;
}

void SharedSymbols::finish_for_host(llvm::Module& module) const {
  constexpr uint32_t kLink = 0x1;
  constexpr uint32_t kRequires = 0x10;
  auto list = [&](llvm::Constant* address, StringRef name, uint64_t bytes, uint32_t flags,
                  uint64_t data = 0) {
    llvm::offloading::emitOffloadingEntry(module, llvm::object::OFK_OpenMP, address, name, bytes,
                                          flags, data);
  };
  for (const auto& [function, kernel] : hosts_versions_) {
    list(module.getFunction(function), kernel, 0, 0);
  }
  for (const auto& [name, is_link] : variables_) {
    llvm::GlobalVariable* variable = module.getNamedGlobal(name);
    if (!is_link && !variable->isDeclaration()) {
      list(variable, name, module.getDataLayout().getTypeAllocSize(variable->getValueType()),
           name.ends_with(marks::kLinkPointerSuffix) ? kLink : 0);
    }
  }
  if (requirements_ != 0) {
    list(llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(module.getContext())),
         ".requires", 0, kRequires, requirements_);
  }
  // On the host, a region's copy of a scalar will do.
  if (llvm::Function* choice = module.getFunction(marks::kDeclaredOr)) {
    for (llvm::User* user : make_early_inc_range(choice->users())) {
      user->replaceAllUsesWith(user->getOperand(1));
      cast<llvm::Instruction>(user)->eraseFromParent();
    }
    choice->eraseFromParent();
  }
}

void SharedSymbols::start_runtime(llvm::Function& function, const Kernel& kernel) {
  llvm::Module& module = *function.getParent();
  llvm::OpenMPIRBuilder builder(module);
  builder.setConfig({true, true, false, false, false, false, false});
  builder.initialize();
  for (llvm::BasicBlock& block : function) {
    if (isa<llvm::ReturnInst>(block.getTerminator())) {
      builder.createTargetDeinit(llvm::IRBuilder<>(block.getTerminator()));
    }
  }
  llvm::OpenMPIRBuilder::TargetKernelDefaultAttrs facts;
  facts.ExecFlags = kernel.shares_loop_among_threads ? llvm::omp::OMP_TGT_EXEC_MODE_SPMD
                                                     : llvm::omp::OMP_TGT_EXEC_MODE_GENERIC;
  facts.MaxThreads.front() = kernel.most_threads;
  llvm::BasicBlock& entry = function.getEntryBlock();
  builder.createTargetInit(llvm::IRBuilder<>(&entry, entry.getFirstNonPHIOrDbgOrAlloca()), facts);
  function.addFnAttr("kernel");
  function.setCallingConv(module.getTargetTriple().isAMDGCN() ? llvm::CallingConv::AMDGPU_KERNEL
                                                              : llvm::CallingConv::PTX_Kernel);
  if (module.getTargetTriple().isAMDGCN()) {
    function.addFnAttr("uniform-work-group-size", "true");
  }
}

void SharedSymbols::finish_for_device(llvm::Module& module, bool is_gpu) const {
  // Any function of a GPU's may hold a barrier, and the link may drop what no kernel uses.
  for (llvm::Function& function : module) {
    if (is_gpu && !function.isIntrinsic()) {
      function.removeFnAttr(llvm::Attribute::NoSync);
      function.setConvergent();
    }
  }
  for (llvm::GlobalObject& symbol : module.global_objects()) {
    if (is_gpu && !symbol.isDeclaration() && !symbol.hasLocalLinkage()) {
      symbol.setVisibility(GlobalValue::HiddenVisibility);
    }
  }
  for (const Kernel& kernel : kernels_) {
    llvm::Function& function = *module.getFunction(kernel.name);
    function.setLinkage(GlobalValue::WeakODRLinkage);
    function.setVisibility(GlobalValue::ProtectedVisibility);
    function.addFnAttr(marks::kFortranKernel);
    if (is_gpu) {
      start_runtime(function, kernel);
    }
  }
  for (const auto& [name, is_link] : variables_) {
    llvm::GlobalVariable& variable = *module.getNamedGlobal(name);
    if (name.ends_with(marks::kLinkPointerSuffix)) {
      variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    }
    // gantry-link turns the uses of a `link` variable into loads of its pointer.
    if (is_link) {
      variable.setInitializer(nullptr);
      variable.setComdat(nullptr);
    }
    if (is_link || variable.hasLocalLinkage()) {
      variable.setLinkage(GlobalValue::ExternalLinkage);
    }
    variable.setVisibility(variable.isDeclaration() ? GlobalValue::DefaultVisibility
                                                    : GlobalValue::ProtectedVisibility);
  }
}

}  // namespace gantry::flang
