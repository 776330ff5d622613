// Keeps a library's IR for the links that name the library.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/xxhash.h>

#include "compiler/client/image_symbols.h"
#include "compiler/passes/images/addresses.h"
#include "compiler/passes/images/libraries.h"
#include "support/system/atomic_file.h"

namespace gantry::passes {
namespace {

using namespace llvm;

std::string serialize(const Module& module) {
  const std::unique_ptr<Module> copy = CloneModule(module);
  StripDebugInfo(*copy);
  // These name a temporary file, and would give each build another identity.
  copy->setModuleIdentifier("");
  copy->setSourceFileName("");
  std::string code;
  raw_string_ostream stream(code);
  // Clang writes IR for SPIR-V that bitcode cannot hold.
  if (module.getTargetTriple().isSPIRV()) {
    stream << *copy;
  } else {
    WriteBitcodeToFile(*copy, stream);
  }
  return code;
}

// A copy of the code must use the library's variables, and the host's addresses of its `indirect`
// functions. It can have its own constants, but for those that hold such addresses.
SymbolSet symbols_to_share(Module& module, const SymbolSet& used) {
  SymbolSet shared;
  for (GlobalVariable* entry : indirect_entries(module)) {
    shared.insert(indirect_function_of(*entry));
  }
  auto is_shared = [&](GlobalValue* symbol) { return shared.contains(symbol->getAliaseeObject()); };
  for (bool grows = true; grows;) {
    grows = false;
    for (GlobalValue* symbol : used) {
      auto* variable = dyn_cast<GlobalVariable>(symbol);
      if (variable != nullptr && variable->hasInitializer() && !is_virtual_table(*variable) &&
          (is_program_state(*variable) ||
           any_of(symbols_in(*variable->getInitializer()), is_shared))) {
        grows = shared.insert(variable) || grows;
      }
    }
  }
  return shared;
}

Status export_code(Unit& unit) {
  Module& module = *unit.module;
  if (unit.job.export_folder.empty()) {
    return {};
  }
  std::vector<GlobalValue*> roots = kernels_with_callbacks(module);
  for (GlobalVariable* entry : indirect_entries(module)) {
    roots.push_back(indirect_function_of(*entry));
  }
  if (roots.empty()) {
    return {};
  }
  const uint64_t identity = xxh3_64bits(serialize(module));
  SmallVector<Constant*> words = {
      ConstantInt::get(Type::getInt64Ty(module.getContext()), identity)};
  for (GlobalValue* symbol : symbols_to_share(module, reach(roots))) {
    words.push_back(symbol);
  }
  add_for_host(module, compiler::kExports, ConstantStruct::getAnon(words));
  return save_file(unit.job.export_folder + "/" + code_sections(unit.job).front(),
                   serialize(module));
}
GANTRY_PASS("export-code", export_code);

}  // namespace
}  // namespace gantry::passes
