#include "compiler/passes/images/libraries.h"

namespace gantry::passes {

using namespace llvm;

std::vector<std::string> code_sections(const Job& job) {
  const std::string plain = ".gantry.code." + (job.vendor == kIntel ? "spirv64" : job.chip);
  std::string exact = plain;
  for (const char* feature : {"+sramecc", "-sramecc", "+xnack", "-xnack"}) {
    if (any_of(job.llvm_options, [&](StringRef option) { return option.contains(feature); })) {
      exact += feature;
    }
  }
  return {exact, plain};
}

bool points_to_local_function(Module& module, const SymbolSet& users) {
  SymbolSet tables;
  tables.insert_range(make_filter_range(users, [](auto* user) { return is_virtual_table(*user); }));
  SetVector<Function*> functions = pointed_to_by(users);
  for (GlobalVariable* entry : indirect_entries(module)) {
    functions.remove(indirect_function_of(*entry));
  }
  return !functions.empty() || !pointed_to_by(tables).empty();
}

std::vector<GlobalValue*> kernels_with_callbacks(Module& module) {
  std::vector<GlobalValue*> found;
  bool calls_back = false;
  for (Function* kernel : kernels(module)) {
    const SymbolSet used = reach({kernel});
    const bool calls = !pointer_calls(used).empty();
    calls_back = calls_back || calls;
    if (calls || has_virtual_call(used) || points_to_local_function(module, used)) {
      found.push_back(kernel);
    }
  }
  return calls_back ? found : std::vector<GlobalValue*>();
}

}  // namespace gantry::passes
