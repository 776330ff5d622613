#include "compiler/passes/ir/llvm.h"

// Passes run through LLVM's C interface, whose headers take a fraction of the time to compile.
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <map>

#include "compiler/passes/pipeline.h"
#include "support/text.h"

namespace gantry::passes {
namespace {

using namespace llvm;

// LLVM reports errors to a handler and carries on, so they are kept until the caller asks.
std::string reported_errors;

Status check_reported() {
  return reported_errors.empty() ? Status()
                                 : Status(GANTRY_ERROR_INVALID_IMAGE, trim(reported_errors));
}

void report(const DiagnosticInfo* diagnostic, void*) {
  // A loop that could not be vectorised as asked. No option of the compiler's could silence it
  // here.
  const auto* reason = dyn_cast<OptimizationRemarkAnalysis>(diagnostic);
  if (diagnostic->getKind() == DK_OptimizationFailure || (reason && reason->shouldAlwaysPrint())) {
    return;
  }
  std::string text;
  raw_string_ostream stream(text);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  const DiagnosticSeverity severity = diagnostic->getSeverity();
  if (severity == DS_Error) {
    reported_errors += text + '\n';
  } else {
    errs() << "gantry-link: " << LLVMContext::getDiagnosticMessagePrefix(severity) << ": " << text
           << '\n';
  }
}

[[noreturn]] void end_with(std::string_view fault) {
  errs() << "gantry-link: error: LLVM cannot compile this program: " << fault << '\n';
  std::_Exit(EXIT_FAILURE);
}

// NVIDIA's back end takes the version of PTX from here, and not from each function. Clang names it
// for a link, but in run-time compilation only the kernels tell which the front end chose.
std::string features_of(Module& module, const Job& job) {
  const std::vector<Function*> all_kernels = kernels(module);
  if (job.vendor != kNvidia || !codegen::getMAttrs().empty() || all_kernels.empty()) {
    return codegen::getFeaturesStr();
  }
  return all_kernels.front()->getFnAttribute("target-features").getValueAsString().str();
}

CodeGenOptLevel level_for(const Job& job) {
  const auto asked = static_cast<CodeGenOptLevel>(job.codegen_level);
  switch (job.vendor) {
    case kIntel:
      // Nothing may optimise the control flow after lower-waits, not even the back end.
      return CodeGenOptLevel::None;
    case kAmd:
      // Level 0's register allocator can lose the lanes that hold spilt scalar registers. Functions
      // that were compiled at -O0 stay unoptimised at any level.
      return std::max(asked, CodeGenOptLevel::Less);
    default:
      return asked;
  }
}

// A machine takes milliseconds to set up, so each is kept until the process ends.
Result<TargetMachine*> machine_for(Module& module, const Job& job) {
  static std::map<std::string, TargetMachine*> machines;
  const Triple& triple = module.getTargetTriple();
  TargetMachine*& machine = machines[triple.str()];
  if (machine != nullptr) {
    return machine;
  }
  std::string fault;
  const Target* target = TargetRegistry::lookupTarget(triple, fault);
  if (target == nullptr) {
    return error(GANTRY_ERROR_UNSUPPORTED, "LLVM has no back end for '{}'", triple.str());
  }
  machine = target->createTargetMachine(triple, job.chip, features_of(module, job),
                                        codegen::InitTargetOptionsFromCodeGenFlags(triple),
                                        Reloc::PIC_, module.getCodeModel(), level_for(job));
  return machine;
}

Result<std::string> generate_code(Module& module, const Job& job) {
  GANTRY_ASSIGN(TargetMachine* const machine, machine_for(module, job));
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  const bool is_text = job.format == Format::kAssembly || job.vendor == kNvidia;
  if (machine->addPassesToEmitFile(
          passes, stream, nullptr,
          is_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile)) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "LLVM cannot write that kind of file for this target");
  }
  passes.run(module);
  GANTRY_TRY(check_reported());
  return code.str().str();
}

}  // namespace

Result<LLVMContext*> start_llvm(const Job& job) {
  install_fatal_error_handler([](void*, const char* reason, bool) { end_with(reason); });
  sys::AddSignalHandler([](void*) { end_with("it crashed"); }, nullptr);
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  InitializeAllAsmPrinters();

  static const codegen::RegisterCodeGenFlags flags;
  std::vector<const char*> options = {"gantry-link"};
  for (const Row& option : kLlvmOptions) {
    if (option.applies(job.source, job.vendor)) {
      options.push_back(std::data(option.name));
    }
  }
  for (const std::string& option : job.llvm_options) {
    options.push_back(option.c_str());
  }
  std::string fault;
  if (raw_string_ostream stream(fault);
      !cl::ParseCommandLineOptions(options.size(), options.data(), "", &stream)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "LLVM refuses an option: {}", trim(fault));
  }

  static auto* context = new LLVMContext;
  context->setDiagnosticHandlerCallBack(report, nullptr, /*RespectFilters=*/true);
  context->enableDebugTypeODRUniquing();
  auto remarks = setupLLVMOptimizationRemarks(*context, job.remarks_file, "", "yaml", false);
  GANTRY_TRY(to_status(remarks.takeError()));
  static LLVMRemarkFileHandle remarks_file = std::move(*remarks);
  if (remarks_file) {
    remarks_file->keep();
  }
  return context;
}

Status to_status(Error failure) {
  return failure ? Status(GANTRY_ERROR_INVALID_IMAGE, toString(std::move(failure))) : Status();
}

Result<std::vector<MemoryBufferRef>> read_members(const std::string& path) {
  static std::vector<std::unique_ptr<MemoryBuffer>> files;
  static std::vector<std::unique_ptr<object::Archive>> archives;
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFileOrSTDIN(path);
  if (!file) {
    return error(GANTRY_ERROR_NOT_FOUND, "cannot read {}: {}", path, file.getError().message());
  }
  const MemoryBufferRef whole = *files.emplace_back(std::move(*file));
  if (identify_magic(whole.getBuffer()) != file_magic::archive) {
    return std::vector{whole};
  }
  auto archive = object::Archive::create(whole);
  GANTRY_TRY(to_status(archive.takeError()).within(path));
  std::vector<MemoryBufferRef> members;
  Error failure = Error::success();
  for (const object::Archive::Child& child :
       archives.emplace_back(std::move(*archive))->children(failure)) {
    Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    GANTRY_TRY(to_status(member.takeError()).within(path));
    members.push_back(*member);
  }
  GANTRY_TRY(to_status(std::move(failure)).within(path));
  return members;
}

Result<std::unique_ptr<Module>> read_ir(MemoryBufferRef file, LLVMContext& context) {
  SMDiagnostic fault;
  std::unique_ptr<Module> module = getLazyIRModule(
      MemoryBuffer::getMemBuffer(file, /*RequiresNullTerminator=*/false), fault, context);
  if (module == nullptr) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "cannot read {} as LLVM IR ({}); compile every file that has device code with "
                 "gantry-cc",
                 file.getBufferIdentifier().str(), fault.getMessage().str());
  }
  return module;
}

Result<std::unique_ptr<Module>> read_runtime(const Job& job, LLVMContext& context) {
  if (job.runtime.empty()) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT, "the link needs --runtime=FILE");
  }
  GANTRY_ASSIGN(const std::vector<MemoryBufferRef> members, read_members(job.runtime));
  if (members.size() != 1) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "{} must hold exactly one module", job.runtime);
  }
  return read_ir(members.front(), context);
}

Status link_into(Module& module, std::unique_ptr<Module> other, unsigned flags) {
  Linker::linkModules(module, std::move(other), flags);
  return check_reported();
}

Status verify(const Module& module) {
  std::string faults;
  if (raw_string_ostream stream(faults); verifyModule(module, &stream)) {
    return error(GANTRY_ERROR_UNSUPPORTED, "the device code is not valid LLVM IR: {}", faults);
  }
  return {};
}

Result<bool> chip_has(Module& module, const Job& job, StringRef feature) {
  GANTRY_ASSIGN(const TargetMachine* const machine, machine_for(module, job));
  return machine->getMCSubtargetInfo()->checkFeatures(feature);
}

Status run_llvm_passes(Module& module, std::string_view passes, const Job* job) {
  TargetMachine* machine = nullptr;
  if (job != nullptr) {
    GANTRY_ASSIGN(machine, machine_for(module, *job));
  }
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef fault = LLVMRunPasses(wrap(&module), std::string(passes).c_str(),
                                     reinterpret_cast<LLVMTargetMachineRef>(machine), options);
  LLVMDisposePassBuilderOptions(options);
  GANTRY_TRY(to_status(unwrap(fault)).within("LLVM failed"));
  return check_reported();
}

Status run_llvm_passes(Function& function, std::string_view passes) {
  const AttributeList attributes = function.getAttributes();
  function.removeFnAttr(Attribute::OptimizeNone);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef fault =
      LLVMRunPassesOnFunction(wrap(&function), std::string(passes).c_str(), nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  function.setAttributes(attributes);
  return to_status(unwrap(fault)).within("LLVM failed");
}

Result<std::string> emit(Module& module, const Job& job) {
  std::string code;
  raw_string_ostream stream(code);
  if (job.format == Format::kText) {
    stream << module;
  } else if (job.format == Format::kBitcode) {
    WriteBitcodeToFile(module, stream);
  } else {
    return generate_code(module, job);
  }
  return code;
}

}  // namespace gantry::passes
