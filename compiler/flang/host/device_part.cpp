#include "compiler/flang/host/device_part.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/Matchers.h>

#include "compiler/flang/ir/fir_code.h"
#include "compiler/flang/ir/marks.h"

namespace gantry::flang {
namespace {

bool is_root(FuncOp function) {
  auto declared = cast<omp::DeclareTargetInterface>(*function);
  return function->hasAttr(kKernel) ||
         (declared.isDeclareTarget() &&
          declared.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host);
}

bool is_for_host_only(Operation* symbol) {
  auto declared = dyn_cast<omp::DeclareTargetInterface>(symbol);
  return declared && declared.isDeclareTarget() &&
         declared.getDeclareTargetDeviceType() == omp::DeclareTargetDeviceType::host;
}

// Variables are not looked into: a type's description names all its procedures.
llvm::SetVector<Operation*> device_code(ModuleOp module) {
  const mlir::SymbolTable symbols(module);
  llvm::SetVector<Operation*> found(llvm::from_range,
                                    make_filter_range(module.getOps<FuncOp>(), is_root));
  for (size_t i = 0; i < found.size(); ++i) {
    found[i]->walk([&](Operation* user) {
      user->getAttrDictionary().walk([&](mlir::FlatSymbolRefAttr name) {
        Operation* symbol = symbols.lookup(name.getValue());
        if (user != found[i] && symbol != nullptr && !isa<fir::GlobalOp>(symbol) &&
            !is_for_host_only(symbol)) {
          found.insert(symbol);
        }
      });
    });
  }
  return found;
}

bool is_predefined_allocator(Value handle) {
  return matchPattern(handle, mlir::m_Constant());
}

// Empty if a device can run it.
StringRef why_refused(Operation* op) {
  // A device has one kind of memory for private variables, which serves any predefined allocator.
  auto allocates = [&](auto construct) {
    return all_of(construct.getAllocatorVars(), is_predefined_allocator)
               ? StringRef()
               : "in Fortran, an allocate clause on a device can name only a predefined allocator";
  };
  return llvm::TypeSwitch<Operation*, StringRef>(op)
      .Case([&](omp::TaskOp task) {
        return task.getEventHandle() ? "a task on a device cannot have a detach clause in Fortran"
                                     : allocates(task);
      })
      .Case<omp::ParallelOp, omp::TeamsOp, omp::DistributeOp, omp::WsloopOp, omp::SectionsOp,
            omp::SingleOp, omp::TaskgroupOp, omp::TaskloopOp>(allocates)
      .Case([](omp::ScanOp) {
        return "a device cannot run a scan in Fortran; write the running sum as a loop of its own";
      })
      .Case([](omp::OrderedOp) {
        return "a device cannot run a doacross loop in Fortran; use an ordered region";
      })
      .Default(StringRef());
}

}  // namespace

mlir::OwningOpRef<ModuleOp> device_part_of(ModuleOp module) {
  mlir::OwningOpRef<ModuleOp> part = module.clone();
  const llvm::SetVector<Operation*> needed = device_code(*part);
  for (Operation* code : needed) {
    code->walk([](Operation* op) {
      if (const StringRef reason = why_refused(op); !reason.empty()) {
        op->emitError(reason);
      }
    });
  }
  const mlir::SymbolTable symbols(*part);
  for (fir::GlobalOp variable : part->getOps<fir::GlobalOp>()) {
    for (fir::AddrOfOp address : all<fir::AddrOfOp>(variable)) {
      auto function = symbols.lookup<FuncOp>(address.getSymbol().getRootReference());
      if (function && !needed.contains(function)) {
        address.replaceAllUsesWith(Code(address).make<fir::ZeroOp>(address.getType()).getResult());
        address.erase();
      }
    }
  }
  for (Operation& symbol : make_early_inc_range(*part->getBody())) {
    auto function = dyn_cast<FuncOp>(symbol);
    if (function && is_for_host_only(function)) {
      function.eraseBody();
      function.setPrivate();
      function->removeAttr("llvm.linkage");
    } else if (isa<FuncOp, omp::PrivateClauseOp, omp::DeclareReductionOp>(symbol) &&
               !needed.contains(&symbol)) {
      symbol.erase();
    }
  }
  return part;
}

}  // namespace gantry::flang
