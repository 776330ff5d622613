#include "compiler/passes/link/inputs.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/SymbolicFile.h>

#include <deque>

#include "compiler/passes/ir/llvm.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// A file, or a member of an archive.
struct Object {
  MemoryBufferRef file;
  std::unique_ptr<Module> module;  // null for machine code
  std::vector<std::string> defined;
  std::vector<std::string> undefined;
  bool is_taken = false;
};

void list_symbols_of_ir(Object& object) {
  for (const GlobalValue& symbol : object.module->global_values()) {
    if (!symbol.hasLocalLinkage() && !symbol.hasExternalWeakLinkage() &&
        !symbol.getName().starts_with("llvm.")) {
      (symbol.isDeclarationForLinker() ? object.undefined : object.defined)
          .emplace_back(symbol.getName());
    }
  }
}

// Clang passes the members of an archive as often as the archive is named.
void yield_to_earlier_definitions(Module& module, const Module& earlier) {
  for (GlobalValue& symbol : module.global_values()) {
    const GlobalValue* first = earlier.getNamedValue(symbol.getName());
    if (symbol.hasExternalLinkage() && !symbol.isDeclaration() && first != nullptr &&
        first->hasExternalLinkage() && !first->isDeclaration()) {
      symbol.setLinkage(GlobalValue::WeakAnyLinkage);
    }
  }
}

// LLVM upgrades an older clang's bitcode as it reads it, all but this.
Status upgrade(Module& module, const Job& job) {
  GANTRY_TRY(to_status(module.materializeAll()));
  if ((job.vendor == kNvidia || job.vendor == kAmd) && !module.getDataLayout().isDefault() &&
      job.source == kOpenMp) {
    module.setDataLayout(module.getTargetTriple().computeDataLayout());
  }
  // Clang 19 annotates AMD's kernels as it does NVIDIA's, and the reader takes them for those.
  if (module.getTargetTriple().isAMDGCN()) {
    for (Function* kernel : kernels(module)) {
      kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
    }
  }
  return {};
}

// Clang 22 converts between SPIR-V's pointers to functions and to data with a cast that the reader
// refuses. The result lives until the process ends.
MemoryBufferRef with_valid_casts(MemoryBufferRef file) {
  static std::deque<std::string> texts;
  if (identify_magic(file.getBuffer()) == file_magic::bitcode) {
    return file;
  }
  std::string& text = texts.emplace_back();
  StringRef rest = file.getBuffer();
  constexpr StringLiteral kCast = "bitcast ";
  for (size_t at = rest.find(kCast); at != StringRef::npos; at = rest.find(kCast)) {
    text += rest.take_front(at);
    rest = rest.drop_front(at + kCast.size());
    text += rest.ltrim('(').starts_with("ptr addrspace(") ? "addrspacecast " : kCast.data();
  }
  text += rest;
  return {text, file.getBufferIdentifier()};
}

// Each file that defines an inline `indirect` function also defines its offload entry's pointer.
void weaken_entries(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (variable.hasExternalLinkage() && variable.hasInitializer() &&
        variable.getName().starts_with("__omp_offloading_")) {
      variable.setLinkage(GlobalValue::WeakODRLinkage);
    }
  }
}

Status list_symbols_of_machine_code(Object& object) {
  auto file = object::SymbolicFile::createSymbolicFile(object.file);
  GANTRY_TRY(to_status(file.takeError()).within(object.file.getBufferIdentifier()));
  for (const object::BasicSymbolRef& symbol : (*file)->symbols()) {
    const uint32_t flags = expectedToOptional(symbol.getFlags()).value_or(0);
    if ((flags & object::BasicSymbolRef::SF_Global) != 0) {
      const bool is_undefined = (flags & object::BasicSymbolRef::SF_Undefined) != 0;
      raw_string_ostream name((is_undefined ? object.undefined : object.defined).emplace_back());
      GANTRY_TRY(to_status(symbol.printName(name)));
    }
  }
  return {};
}

class Resolver {
 public:
  Resolver(Unit& unit, LLVMContext& context)
      : unit_(unit), job_(unit.job), context_(context), wanted_(unit.required_symbols) {}

  Result<Output> run() {
    for (const Input& input : job_.inputs) {
      GANTRY_TRY(read(input));
    }
    // A pass links the device runtime later. No archive, such as a GPU's libc, may replace its
    // parts.
    Object runtime;
    if (!job_.runtime.empty() && (!members_.empty() || unit_.module == nullptr)) {
      GANTRY_ASSIGN(runtime.module, read_runtime(job_, context_));
      list_symbols_of_ir(runtime);
      note_symbols(runtime);
    }
    auto is_needed = [&](const Object& member) {
      return !member.is_taken && any_of(member.defined, [&](const std::string& name) {
        return wanted_.contains(name) && !defined_.contains(name);
      });
    };
    for (auto next = find_if(members_, is_needed); next != members_.end();
         next = find_if(members_, is_needed)) {
      GANTRY_TRY(take(*next));
    }
    // Where all the program is machine code, the device runtime still needs a module to go in.
    if (unit_.module == nullptr && runtime.module != nullptr) {
      unit_.module = std::make_unique<Module>("", context_);
      unit_.module->setTargetTriple(runtime.module->getTargetTriple());
      unit_.module->setDataLayout(runtime.module->getDataLayout());
    }
    return std::move(output_);
  }

 private:
  Status read(const Input& input) {
    GANTRY_ASSIGN(const std::vector<MemoryBufferRef> files, read_members(input.path));
    bool has_only_ir = true;
    for (const MemoryBufferRef file : files) {
      const file_magic magic = identify_magic(file.getBuffer());
      const bool is_ir =
          magic == file_magic::bitcode || !job_.has_linker || input.path.ends_with(".ll");
      has_only_ir = has_only_ir && is_ir;
      // No pass hides a symbol of the CPU's, so what its machine code needs does not matter here.
      if (!is_ir && (magic != file_magic::elf_relocatable || job_.vendor == kHost)) {
        continue;
      }
      Object object = {file};
      if (is_ir) {
        GANTRY_ASSIGN(object.module,
                      read_ir(job_.vendor == kIntel ? with_valid_casts(file) : file, context_));
        list_symbols_of_ir(object);
      } else {
        GANTRY_TRY(list_symbols_of_machine_code(object));
      }
      if (input.whole_archive || file.getBufferIdentifier() == input.path || input.path == "-") {
        GANTRY_TRY(take(object));
      } else {
        members_.push_back(std::move(object));
      }
    }
    if (has_only_ir) {
      output_.used_up.insert(input.path);
    }
    return {};
  }

  void note_symbols(const Object& object) {
    defined_.insert(object.defined.begin(), object.defined.end());
    wanted_.insert(object.undefined.begin(), object.undefined.end());
  }

  Status take(Object& object) {
    object.is_taken = true;
    note_symbols(object);
    if (object.module == nullptr) {
      output_.needs_machine_code = true;
      unit_.required_symbols.insert(object.undefined.begin(), object.undefined.end());
      return {};
    }
    GANTRY_TRY(upgrade(*object.module, job_));
    weaken_entries(*object.module);
    if (unit_.module != nullptr) {
      // Of the linkers that clang would have run, only NVIDIA's allows a second definition.
      if (job_.vendor == kNvidia) {
        yield_to_earlier_definitions(*object.module, *unit_.module);
      }
      return link_into(*unit_.module, std::move(object.module));
    }
    unit_.module = std::move(object.module);
    return {};
  }

  Unit& unit_;
  const Job& job_;
  LLVMContext& context_;
  std::set<std::string> wanted_;
  std::set<std::string> defined_;
  std::vector<Object> members_;
  Output output_;
};

}  // namespace

Result<Output> link_inputs(Unit& unit, LLVMContext& context) {
  return Resolver(unit, context).run();
}

}  // namespace gantry::passes
