// Copies in, from the libraries that the link names, the `indirect` functions that this image may
// call, and the kernels that may call this executable's.
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/ObjectFile.h>

#include "compiler/client/image_symbols.h"
#include "compiler/passes/images/addresses.h"
#include "compiler/passes/images/libraries.h"
#include "compiler/passes/ir/llvm.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// Null if the library has no code for the job's device.
Result<std::unique_ptr<Module>> read_code(const std::string& path, const Unit& unit) {
  GANTRY_ASSIGN(const std::vector<MemoryBufferRef> files, read_members(path));
  auto file = object::ObjectFile::createObjectFile(files.front());
  GANTRY_TRY(to_status(file.takeError()));
  for (const std::string& name : code_sections(unit.job)) {
    for (const object::SectionRef& section : (*file)->sections()) {
      if (expectedToOptional(section.getName()) == name) {
        // The reader of text needs a null at the end.
        const std::string text(expectedToOptional(section.getContents()).value_or(""));
        GANTRY_ASSIGN(auto code, read_ir({text, path}, unit.module->getContext()));
        GANTRY_TRY(to_status(code->materializeAll()));
        const GlobalVariable* exports = code->getNamedGlobal(compiler::kExports);
        if (exports == nullptr || !exports->hasInitializer()) {
          return error(GANTRY_ERROR_INVALID_IMAGE, "its section {} is damaged", name);
        }
        return code;
      }
    }
  }
  return std::unique_ptr<Module>();
}

class Library {
 public:
  Library(std::string path, std::unique_ptr<Module> code)
      : path_(std::move(path)), code_(std::move(code)), entries_(indirect_entries(*code_)) {
    const Constant* exports = code_->getNamedGlobal(compiler::kExports)->getInitializer();
    identity_ = fmt::format("{:x}", cast<ConstantInt>(exports->getOperand(0))->getZExtValue());
    for (Value* symbol : drop_begin(exports->operands())) {
      shared_.insert(cast<GlobalValue>(symbol));
    }
  }

  const std::string& identity() const { return identity_; }
  bool has_functions() const { return !entries_.empty(); }

  // The library's own image gives its variables their first values, and a kernel of another image
  // could not call a function whose address was among them.
  bool choose_kernels(const Module& importer) {
    std::vector<GlobalValue*> first_values;
    copy_if(shared_, std::back_inserter(first_values), IsaPred<GlobalVariable>);
    if (GlobalValue* constructors = code_->getNamedValue("llvm.global_ctors")) {
      first_values.push_back(constructors);
    }
    if (!points_to_local_function(*code_, reach(first_values))) {
      kernels_ = kernels_with_callbacks(*code_);
      std::erase_if(kernels_, [&](auto* each) { return importer.getNamedValue(each->getName()); });
    }
    return !kernels_.empty();
  }

  // Adds to `list` as compiler::kImportList describes.
  Status move_into(Module& importer, std::string& list) {
    if (!has_functions() && kernels_.empty()) {
      return {};
    }
    auto note = [&](const GlobalValue* entry) {
      list += fmt::format("{} {}\n", identity_, entry->getName().str());
    };
    for_each(kernels_, note);
    for_each(entries_, note);
    disarm_what_cannot_move();
    hide_all_but_kernels();
    // The linker takes an internal function only if something visible refers to it.
    const char* anchor = "imported functions";
    add_for_host(*code_, anchor,
                 ConstantStruct::getAnon(code_->getContext(), use_shared_addresses()));
    GANTRY_TRY(link_into(importer, std::move(code_)).within(path_));
    importer.getNamedGlobal(anchor)->eraseFromParent();
    return {};
  }

 private:
  // Such a function may never be called, so the link goes on, and the call fails.
  void disarm_what_cannot_move() {
    SymbolSet everything(from_range, make_pointer_range(code_->global_values()));
    if (!kernels_.empty() || !points_to_local_function(*code_, everything)) {
      return;
    }
    std::vector<std::pair<Function*, GlobalValue*>> refused;
    for (GlobalVariable* entry : entries_) {
      Function* function = indirect_function_of(*entry);
      const SymbolSet used = reach({function});
      const auto* holder = find_if(used, [&](GlobalValue* symbol) {
        return isa<GlobalVariable>(symbol) && shared_.contains(symbol) &&
               has_pointer(symbol->getValueType());
      });
      if (holder != used.end() && (has_virtual_call(used) || !pointer_calls(used).empty())) {
        refused.emplace_back(function, *holder);
      }
    }
    for (const auto& [function, holder] : refused) {
      function->deleteBody();
      IRBuilder<> builder(BasicBlock::Create(code_->getContext(), "", function));
      create_failure(
          builder,
          fmt::format(
              "only the kernels of its own library can call {} on a GPU: it calls through a "
              "pointer, and {} may lead it to a function that is virtual or not "
              "`indirect`. Declare such functions `indirect`, or link the library statically",
              describe(*function), describe(*holder)));
    }
  }

  void hide_all_but_kernels() {
    StringSet<> visible;
    for (const GlobalValue* kernel : kernels_) {
      for (const char* suffix : {"", "_kernel_environment", "_dynamic_environment", "_exec_mode"}) {
        visible.insert((kernel->getName() + suffix).str());
      }
    }
    for (GlobalVariable& list : make_early_inc_range(code_->globals())) {
      if (list.hasAppendingLinkage()) {
        list.eraseFromParent();
      }
    }
    for (GlobalValue& symbol : code_->global_values()) {
      // The lock of a critical region goes by its name.
      if (symbol.isDeclaration() || visible.contains(symbol.getName()) ||
          symbol.getName().contains("gomp_critical_user")) {
        continue;
      }
      symbol.setLinkage(GlobalValue::InternalLinkage);
      if (auto* object = dyn_cast<GlobalObject>(&symbol)) {
        object->setComdat(nullptr);
      }
    }
    for (NamedMDNode& node : make_early_inc_range(code_->named_metadata())) {
      if (&node != code_->getModuleFlagsMetadata()) {
        node.eraseFromParent();
      }
    }
  }

  // Gives the `indirect` functions. Until the host has copied the library's exports, no pointer
  // equals one of the words, not even null.
  SmallVector<Constant*> use_shared_addresses() {
    LLVMContext& context = code_->getContext();
    const std::vector<uint64_t> unset(1 + shared_.size(), UINT64_MAX);
    GlobalVariable* words = add_for_host(*code_, compiler::kImported + StringRef(identity_),
                                         ConstantDataArray::get(context, unset));
    SmallVector<Constant*> functions;
    IRBuilder<> folder(context);
    for (auto [index, symbol] : enumerate(shared_)) {
      auto* word = cast<Constant>(folder.CreateConstGEP1_64(folder.getInt64Ty(), words, 1 + index));
      if (auto* function = dyn_cast<Function>(symbol)) {
        function->setMetadata(kImportedWord, MDNode::get(context, ConstantAsMetadata::get(word)));
        functions.push_back(function);
      } else {
        load_address_at_each_use(*cast<GlobalObject>(symbol), word);
      }
    }
    return functions;
  }

  std::string path_;
  std::unique_ptr<Module> code_;
  std::string identity_;
  SymbolSet shared_;  // in the order of the exports
  std::vector<GlobalVariable*> entries_;
  std::vector<GlobalValue*> kernels_;
};

Result<std::vector<Library>> read_libraries(const Unit& unit) {
  std::vector<Library> libraries;
  StringSet<> seen;
  for (const std::string& path : unit.job.libraries) {
    Result<std::unique_ptr<Module>> code = read_code(path, unit);
    GANTRY_TRY(code.status().within(path));
    if (*code != nullptr &&
        !seen.insert(libraries.emplace_back(path, std::move(*code)).identity()).second) {
      libraries.pop_back();
    }
  }
  return libraries;
}

Status import_code(Unit& unit) {
  Module& module = *unit.module;
  GANTRY_ASSIGN(std::vector<Library> libraries, read_libraries(unit));
  if (libraries.empty()) {
    return {};
  }
  bool calls = !pointer_calls(live_symbols(unit)).empty();
  const bool has_functions = !indirect_entries(module).empty();
  // A library takes over no kernel: it might be closed while that runs.
  for (Library& library : libraries) {
    auto offers = [&](const Library& other) { return &other != &library && other.has_functions(); };
    if (!unit.job.is_library && (has_functions || any_of(libraries, offers))) {
      calls = library.choose_kernels(module) || calls;
    }
  }
  if (!calls) {
    return {};
  }
  std::string list;
  for (Library& library : libraries) {
    GANTRY_TRY(library.move_into(module, list));
  }
  if (!list.empty()) {
    add_for_host(module, compiler::kImportList,
                 ConstantDataArray::getString(module.getContext(), list, /*AddNull=*/false));
  }
  return {};
}
GANTRY_PASS("import-code", import_code);

}  // namespace
}  // namespace gantry::passes
