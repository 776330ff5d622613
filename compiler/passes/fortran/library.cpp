// Adds to one file of Fortran the routines that it calls of Gantry's Fortran library. They are then
// optimised as the program's own code is, and flang links the vendor's maths for them too.
#include "compiler/passes/ir/llvm.h"
#include "compiler/passes/ir/pass.h"

namespace gantry::passes {
namespace {

using namespace llvm;

constexpr StringLiteral kOfStatement = "_FortranAio";
constexpr StringLiteral kBeginsStatement = "_FortranAioBegin";
constexpr StringLiteral kEndsStatement = "_FortranAioEndIoStatement";
constexpr StringRef kEndsWithoutStatus = "__gantry_end_statement_without_status";

bool defines(const Module& library, StringRef name) {
  const Function* function = library.getFunction(name);
  return function != nullptr && !function->isDeclaration() && !function->hasLocalLinkage();
}

// A statement's calls all take its handle first. Gives null for any other call.
const Value* statement_of(const CallInst& call) {
  if (callee_name(call).starts_with(kBeginsStatement)) {
    return &call;
  }
  const bool is_part = callee_name(call).starts_with(kOfStatement) && call.arg_size() != 0 &&
                       callee_name(*call.getArgOperand(0)).starts_with(kBeginsStatement);
  return is_part ? call.getArgOperand(0) : nullptr;
}

// Our handles mean nothing to flang's library, so a statement is ours as a whole or not at all.
bool is_served(const CallInst& call, const Module& library) {
  auto is_defined = [&](const Value* part) { return defines(library, callee_name(*part)); };
  const Value* statement = statement_of(call);
  return statement != nullptr ? is_defined(statement) && all_of(statement->users(), is_defined)
                              : is_defined(&call);
}

// The CPU's image also has flang's own library, so ours takes other names there.
std::string linked_name(StringRef name, const Job& job) {
  return (job.vendor == kHost && name.starts_with("_FortranA") ? "gantry." : "") + name.str();
}

Status link_fortran_library(Unit& unit) {
  Module& file = *unit.module;
  auto may_be_ours = [](const Function& function) {
    return function.isDeclaration() && (function.getName().starts_with("_FortranA") ||
                                        function.getName().starts_with("__gantry_"));
  };
  if (none_of(file, may_be_ours)) {
    return {};
  }
  GANTRY_ASSIGN(std::unique_ptr<Module> library, read_runtime(unit.job, file.getContext()));

  std::vector<CallInst*> calls = calls_named(file, "_FortranA");
  erase_if(calls, [&](const CallInst* call) { return !is_served(*call, *library); });
  for (CallInst* call : calls) {
    // To learn the status, a kernel has to wait for the host.
    const bool needs_no_answer = callee_name(*call) == kEndsStatement && call->use_empty();
    const StringRef name = needs_no_answer ? kEndsWithoutStatus : callee_name(*call);
    call->setCalledFunction(
        file.getOrInsertFunction(linked_name(name, unit.job), call->getFunctionType()));
  }
  for (Function& function : make_early_inc_range(file)) {
    if (may_be_ours(function) && function.use_empty()) {
      function.eraseFromParent();
    }
  }
  // With this linkage a definition is read only if it is used, and several files keep one copy.
  for (Function& function : *library) {
    if (!function.isDeclaration() && function.hasExternalLinkage()) {
      function.setName(linked_name(function.getName(), unit.job));
      function.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  }
  library->setTargetTriple(file.getTargetTriple());
  return link_into(file, std::move(library));
}
GANTRY_PASS("link-fortran-library", link_fortran_library);

}  // namespace
}  // namespace gantry::passes
