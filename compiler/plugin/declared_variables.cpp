// Gives every `declare target` variable an entry, of the right size.
//
// Where an initialiser has a type of its own in IR, clang replaces the global that it has
// registered. Its table follows the replacement only if something used the first global, and keeps
// the first size. Static and hidden variables get no entry at all.
#include <clang/AST/ASTConsumer.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/entries.h"
#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {
namespace {

using namespace clang;

constexpr llvm::StringLiteral kAnchor = "__gantry_anchor";

bool is_copied_to_devices(const VarDecl& variable) {
  using Declared = OMPDeclareTargetDeclAttr;
  const auto how = Declared::isDeclareTargetDeclaration(&variable);
  return how && *how != Declared::MT_Link &&
         Declared::getDeviceType(&variable) == Declared::DT_Any &&
         variable.isThisDeclarationADefinition() == VarDecl::Definition &&
         !variable.getType()->isReferenceType() && variable.getTLSKind() == VarDecl::TLS_None;
}

}  // namespace

// The anchor is an array of the variables' addresses, and so the use that each global needs.
void anchor_declared_variables(CompilerInstance& compiler, llvm::ArrayRef<VarDecl*> globals) {
  ASTContext& context = compiler.getASTContext();
  const ExpressionBuilder make(context, {});
  llvm::SmallVector<Expr*> addresses;
  for (VarDecl* variable : globals) {
    if (is_copied_to_devices(*variable)) {
      Expr* address =
          make.unary(UO_AddrOf, make.name(variable), context.getPointerType(variable->getType()));
      addresses.push_back(make.convert(address, CK_PointerToIntegral, context.LongTy));
    }
  }
  if (addresses.empty() || context.getLangOpts().OMPTargetTriples.empty()) {
    return;
  }
  Expr* list = make.list(addresses);
  const SourceLocation where = globals.front()->getLocation();
  auto* anchor = VarDecl::Create(context, context.getTranslationUnitDecl(), where, where,
                                 &context.Idents.get(kAnchor), list->getType(), nullptr, SC_None);
  anchor->setInit(list);
  anchor->addAttr(NoDebugAttr::CreateImplicit(context));
  anchor->addAttr(DisableSanitizerInstrumentationAttr::CreateImplicit(context));
  // As if `declare target enter(...) device_type(host)` named it. Only then does clang emit it at
  // once, before the variables, which wait for the end of the file.
  anchor->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
      context, OMPDeclareTargetDeclAttr::MT_Enter, OMPDeclareTargetDeclAttr::DT_Host, nullptr,
      /*Indirect=*/false, /*Level=*/-1U));
  compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(anchor));
}

void remove_anchor(llvm::Module& host) {
  if (llvm::GlobalVariable* anchor = host.getNamedGlobal(kAnchor)) {
    anchor->eraseFromParent();
  }
}

void register_variables(llvm::Module& host) {
  llvm::StringMap<Entry> entries;
  for (const Entry& entry : Entry::all_of(host)) {
    entries.try_emplace(entry.name(), entry);
  }
  for (const OffloadInfo& row : read_offload_info(host)) {
    llvm::GlobalVariable* variable = host.getNamedGlobal(row.name);
    if (row.kind != OffloadInfo::Kind::kVariable || variable == nullptr ||
        variable->isDeclarationForLinker() || size_of(*variable) == 0) {
      continue;
    }
    if (const auto found = entries.find(row.name); found != entries.end()) {
      found->second.set_size(size_of(*variable));
    } else if (!variable->isConstant() && !variable->isThreadLocal()) {
      Entry::add(*variable, row.name);
    }
  }
}

}  // namespace gantry::plugin
