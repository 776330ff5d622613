#include "compiler/passes/kernels/nvptx_printf.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "device/interface/records.h"

namespace gantry::lower {
namespace {

using namespace llvm;

// What clang turns a call of printf into.
constexpr const char* kDriversPrintf = "vprintf";

Expected<std::unique_ptr<Module>> read_only_member(const std::string& path, LLVMContext& context) {
  Expected<object::OwningBinary<object::Binary>> file = object::createBinary(path);
  if (!file) {
    return file.takeError();
  }
  const auto* archive = dyn_cast<object::Archive>(file->getBinary());
  if (archive == nullptr || archive->isEmpty()) {
    return createStringError("it is no archive of bitcode");
  }
  Error failure = Error::success();
  const object::Archive::child_iterator first = archive->child_begin(failure);
  if (failure) {
    return failure;
  }
  Expected<MemoryBufferRef> bitcode = first->getMemoryBufferRef();
  if (!bitcode) {
    return bitcode.takeError();
  }
  return parseBitcodeFile(*bitcode, context);
}

}  // namespace

Status link_nvptx_printf(Module& module, const std::string& runtime_archive) {
  const Function* wanted = module.getFunction(kDriversPrintf);
  if (wanted == nullptr || !wanted->isDeclaration()) {
    return {};
  }
  Expected<std::unique_ptr<Module>> runtime =
      read_only_member(runtime_archive, module.getContext());
  if (!runtime) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "cannot read {}: {}", runtime_archive,
                 toString(runtime.takeError()));
  }
  // The runtime's flags would override the options that the module was compiled with.
  if (NamedMDNode* flags = (*runtime)->getModuleFlagsMetadata()) {
    flags->eraseFromParent();
  }
  // An internal function answers no call of the module's, so malloc stays the driver's.
  removeFromUsedLists(**runtime, [](Constant*) { return true; });
  internalizeModule(**runtime, [](const GlobalValue& symbol) {
    return symbol.getName() == kDriversPrintf || symbol.getName() == device::kEnvironmentSymbol;
  });
  if (Linker::linkModules(module, std::move(*runtime), Linker::LinkOnlyNeeded)) {
    return error(GANTRY_ERROR_FAILED, "cannot link printf from {}", runtime_archive);
  }
  // The plugin takes the old name in an image to mean that the driver has text to write.
  Function* linked = module.getFunction(kDriversPrintf);
  linked->setLinkage(GlobalValue::InternalLinkage);
  linked->setName("__gantry_printf");
  return {};
}

}  // namespace gantry::lower
