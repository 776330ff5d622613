#include "compiler/flang/device/refusals.h"

#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/Support/xxhash.h>

#include "compiler/flang/ir/fir_code.h"
#include "compiler/flang/ir/marks.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {
namespace {

using Names = fir::NameUniquer;

bool is_wide_real(Type type) {
  auto complex = dyn_cast<mlir::ComplexType>(type);
  return isa<mlir::Float80Type, mlir::Float128Type>(complex ? complex.getElementType() : type);
}

bool asks_dynamic_type(Operation* op) {
  auto call = dyn_cast<fir::CallOp>(op);
  const StringRef name = call ? callee_name(call) : "";
  return isa<fir::DispatchOp, fir::SelectTypeOp>(op) || name == "_FortranASameTypeAs" ||
         name == "_FortranAExtendsTypeOf";
}

// A procedure's saved locals belong to it, wherever it runs. The main program's scope has no name.
bool is_hosts_variable(LLVM::GlobalOp variable) {
  const StringRef name = variable.getSymName();
  const auto [kind, parts] = Names::deconstruct(name);
  const bool is_saved_local = !parts.procs.empty() && !parts.procs.back().empty();
  const bool is_common = kind == Names::NameKind::NOT_UNIQUED && name.ends_with("_");
  const bool is_users =
      kind == Names::NameKind::VARIABLE && !is_saved_local && !Names::isSpecialSymbol(parts.name);
  return !variable.getConstant() && !variable->hasAttr(kDeclared) && (is_common || is_users);
}

std::string name_in_source(StringRef symbol) {
  const auto [kind, parts] = Names::deconstruct(symbol);
  return kind == Names::NameKind::NOT_UNIQUED ? symbol.rtrim('_').str() : parts.name;
}

// Flang takes the address of each variable of a module that a procedure could name.
bool is_really_used(Operation* op) {
  return !mlir::isMemoryEffectFree(op) || op->hasTrait<mlir::OpTrait::IsTerminator>() ||
         any_of(op->getUsers(), is_really_used);
}

}  // namespace

void Refusals::add(StringRef symbol, Operation* user, const llvm::Twine& text) {
  const mlir::FileLineColLoc place = place_of(user->getLoc());
  errors.try_emplace(symbol, llvm::formatv("{0}:{1}: {2}", place.getFilename().getValue(),
                                           place.getLine(), text.str()));
}

void Refusals::mark_operations(ModuleOp module) {
  auto refuse = [&](Operation* op, StringRef text) {
    const mlir::FileLineColLoc place = place_of(op->getLoc());
    const std::string symbol = llvm::formatv(
        "gantry_refused_{0:x-}_{1}", llvm::xxh3_64bits(place.getFilename()), place.getLine());
    add(symbol, op, text);
    Code(op).call(symbol, nullptr);
    return module.lookupSymbol<LLVM::LLVMFuncOp>(symbol);
  };
  for (FuncOp function : to_vector(module.getOps<FuncOp>())) {
    for (Operation* op : all(function)) {
      if (asks_dynamic_type(op)) {
        refuse(
            op,
            "a device does not know the dynamic type of a polymorphic variable that the host has "
            "mapped; call the procedure by its own name, or declare the variable with `type`")
            .setPassthroughAttr(mlir::Builder(op).getStrArrayAttr({marks::kPolymorphic}));
      } else if (isa<omp::ThreadprivateOp>(op) && !op->use_empty() &&
                 any_of(op->getUsers(), [](Operation* user) { return !user->use_empty(); })) {
        refuse(op, "a device has no threadprivate variables; pass a private one as an argument");
      } else if (runtime_ == Runtime::kGpu && any_of(op->getResultTypes(), is_wide_real) &&
                 !isa<mlir::arith::ConstantOp>(op)) {
        refuse(op, "a GPU has no real of kind 10 or 16; use kind 8");
      }
      if (auto own = dyn_cast<omp::ThreadprivateOp>(op)) {
        own.replaceAllUsesWith(own.getSymAddr());
        own.erase();
      }
    }
  }
}

void Refusals::mark_symbols(ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  module.walk([&](LLVM::CallOp call) {
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(call.getCallee().value_or(""));
    if (!callee || !callee.isExternal()) {
      return;
    }
    const StringRef name = callee.getSymName();
    // The CPU's image has a copy of flang's library, but that one knows none of the program's
    // units.
    const bool uses_units = name.starts_with("_FortranAioBegin") && !name.contains("Internal");
    if (name.starts_with("_Fortran") && (runtime_ == Runtime::kGpu || uses_units)) {
      add(name, call,
          "this needs " + name.drop_front(strlen("_FortranA")) +
              " of Fortran's run-time library, which the device lacks; do it outside the target "
              "region");
    } else if (name.starts_with("_QM") || (name.ends_with("_") && !name.starts_with("omp_"))) {
      add(name, call,
          "'" + name_in_source(name) +
              "' is called on a device, but has no code for one; give it `!$omp declare target`, "
              "and compile it with gantry-flang");
    }
  });
  module.walk([&](LLVM::AddressOfOp address) {
    auto variable = symbols.lookup<LLVM::GlobalOp>(address.getGlobalName());
    if (variable && is_hosts_variable(variable) && is_really_used(address)) {
      add(variable.getSymName(), address,
          "a device has no variable '" + name_in_source(variable.getSymName()) +
              "' for this procedure to use; give the variable `!$omp declare target`, or pass it "
              "as an argument");
    }
  });
  // A device that defined it would have a copy that nothing keeps up to date.
  for (auto variable : module.getOps<LLVM::GlobalOp>()) {
    if (is_hosts_variable(variable)) {
      variable.getInitializerRegion().getBlocks().clear();
      variable.removeValueAttr();
      variable.removeComdatAttr();
      variable.setLinkage(LLVM::Linkage::External);
    }
  }
}

}  // namespace gantry::flang
