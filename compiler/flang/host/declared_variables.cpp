#include "compiler/flang/host/declared_variables.h"

#include "compiler/flang/ir/marks.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {
namespace {

std::string pointer_name(fir::GlobalOp variable) {
  return (variable.getSymName() + marks::kLinkPointerSuffix).str();
}

void define_link_pointer(fir::GlobalOp variable) {
  FirCode code(variable);
  fir::FirOpBuilder builder = code.flangs_builder();
  const Type type = variable.resultType();
  fir::GlobalOp pointer = builder.createGlobal(
      code.location, type, pointer_name(variable), false, false,
      [&](fir::FirOpBuilder& inside) {
        const Value address =
            fir::AddrOfOp::create(inside, code.location, type, variable.getSymbol());
        fir::HasValueOp::create(inside, code.location, address);
      },
      builder.createWeakLinkage());
  pointer->setAttr(kDeclared, code.getBoolAttr(false));
}

}  // namespace

void mark_declared_variables(ModuleOp module) {
  const bool shares_memory =
      bitEnumContainsAny(cast<omp::OffloadModuleInterface>(*module).getRequires(),
                         omp::ClauseRequires::unified_shared_memory);
  for (fir::GlobalOp variable : to_vector(module.getOps<fir::GlobalOp>())) {
    auto declared = cast<omp::DeclareTargetInterface>(*variable);
    if (declared.isDeclareTarget() &&
        declared.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host) {
      const bool is_link = shares_memory || declared.getDeclareTargetCaptureClause() ==
                                                omp::DeclareTargetCaptureClause::link;
      variable->setAttr(kDeclared, mlir::BoolAttr::get(module.getContext(), is_link));
      if (is_link) {
        define_link_pointer(variable);
      }
    }
    variable->removeAttr("omp.declare_target");
  }
}

Value link_pointer_of(FirCode& code, fir::GlobalOp variable) {
  if (!variable) {
    return nullptr;
  }
  const std::string name = pointer_name(variable);
  Operation* pointer = code.module.lookupSymbol(name);
  if (auto own = dyn_cast_or_null<fir::GlobalOp>(pointer)) {
    return code.as_word(code.make<fir::AddrOfOp>(own.resultType(), own.getSymbol()));
  }
  if (variable.isInitialized()) {
    return nullptr;
  }
  if (pointer == nullptr) {
    pointer = Code(variable).make<LLVM::GlobalOp>(code.pointer_type(), false,
                                                  LLVM::Linkage::ExternWeak, name, nullptr);
  }
  return code.as_word(code.make<LLVM::AddressOfOp>(cast<LLVM::GlobalOp>(pointer)));
}

}  // namespace gantry::flang
