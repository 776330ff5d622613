// Clang describes the sections of a `target update` wrongly in many ways, and takes some for
// contiguous that are not. So the item is replaced with one that clang has only to pass on: it is
// flagged as non-contiguous, and its "data" is the list of abi::StridedDimension that we compute.
#include <clang/AST/ExprOpenMP.h>
#include <llvm/IR/Instructions.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;
using Components = OMPClauseMappableExprCommon::MappableExprComponentList;
// Outermost dimension first. To clang, a subscript that follows a section is a section too.
using Sections = llvm::SmallVector<ArraySectionExpr*>;

// abi::kMostStridedDimensions, less the records for the offset and for the element.
constexpr size_t kMostSections = 30;

Sections sections_of(Expr* item) {
  Sections sections;
  while (auto* section = dyn_cast<ArraySectionExpr>(item->IgnoreParenImpCasts())) {
    sections.insert(sections.begin(), section);
    item = section->getBase();
  }
  return sections;
}

QualType indexed_type(const ArraySectionExpr* section) {
  return ArraySectionExpr::getBaseOriginalType(section->getBase()).getNonReferenceType();
}

bool is_one(const ASTContext& context, const Expr* integer) {
  return integer != nullptr && integer->isIntegerConstantExpr(context) &&
         integer->EvaluateKnownConstInt(context) == 1;
}

bool is_subscript(const ArraySectionExpr* section) {
  return section->getColonLocFirst().isInvalid();
}

// The pointer to the elements of the outermost dimension.
Expr* start_of(ASTContext& context, const ExpressionBuilder& make, const Sections& sections) {
  Expr* base = sections.front()->getBase();
  if (base->getType()->isArrayType()) {
    return make.convert(base, CK_ArrayToPointerDecay, context.getArrayDecayedType(base->getType()));
  }
  return base->isGLValue() ? make.convert(base, CK_LValueToRValue, base->getType()) : base;
}

// Each record is an offset, a count and a stride. The first holds the whole offset, in bytes.
llvm::SmallVector<Expr*> records_of(ASTContext& context, ExpressionBuilder& make,
                                    const Sections& sections) {
  Expr* zero = make.number(0);
  Expr* one = make.number(1);
  llvm::SmallVector<Expr*> words = {zero, one, one};
  QualType element = start_of(context, make, sections)->getType()->getPointeeType();
  for (ArraySectionExpr* section : sections) {
    if (section != sections.front()) {
      element = context.getAsArrayType(element)->getElementType();
    }
    Expr* pitch = make.size_of(element);
    Expr* lower = section->getLowerBound() != nullptr ? make.once(section->getLowerBound()) : zero;
    Expr* count = section->getLength() != nullptr ? make.once(section->getLength()) : one;
    Expr* step = section->getStride() != nullptr ? make.once(section->getStride()) : one;
    if (section->getLength() == nullptr && !is_subscript(section)) {
      Expr* extent = make.binary(make.size_of(indexed_type(section)), BO_Div, pitch);
      Expr* rest = make.binary(extent, BO_Sub, lower);
      count = make.once(
          make.binary(make.binary(rest, BO_Add, make.binary(step, BO_Sub, one)), BO_Div, step));
    }
    words[0] = make.binary(words[0], BO_Add, make.binary(lower, BO_Mul, pitch));
    // With a count of 1 and a stride, the runtime could take the record for the last.
    words.append({zero, count, make.if_equal(count, one, zero, make.binary(step, BO_Mul, pitch))});
  }
  words.append({zero, one, make.size_of(element)});
  return words;
}

// Clang evaluates the last component for the item's base, and the first for its begin and size.
Components described_item(ASTContext& context, const Sections& sections) {
  const SourceLocation where = sections.back()->getExprLoc();
  ExpressionBuilder make(context, where);
  const QualType bytes = context.getPointerType(context.CharTy);

  const llvm::SmallVector<Expr*> words = records_of(context, make, sections);
  Expr* records =
      make.with_values(make.convert(make.array(words), CK_BitCast, bytes), sections.back());
  // Clang would replace a constant size with its own count of dimensions.
  Expr* stored_count = make.array({make.number(static_cast<int64_t>(words.size() / 3))});
  Expr* count = make.convert(make.unary(UO_Deref, stored_count, context.LongTy), CK_LValueToRValue,
                             context.LongTy);
  Expr* description = OMPArrayShapingExpr::Create(context, context.OMPArrayShapingTy, records,
                                                  where, where, {count}, {SourceRange(where)});

  Expr* start = make.convert(start_of(context, make, sections), CK_BitCast, bytes);
  // Items of one declaration would be combined, as the members of a struct are.
  auto* own_declaration =
      VarDecl::Create(context, context.getTranslationUnitDecl(), where, where,
                      &context.Idents.get(".section."), context.CharTy, nullptr, SC_Extern);
  Components components;
  components.emplace_back(description, nullptr, /*IsNonContiguous=*/true);
  components.emplace_back(make.unary(UO_Deref, start, context.CharTy), own_declaration, true);
  return components;
}

// Whether the item is one that we must describe, and can.
bool needs_description(ASTContext& context, const Sections& sections, bool flagged) {
  if (sections.empty()) {
    return false;
  }
  const bool has_step =
      llvm::any_of(sections, [](const auto* section) { return section->getStride() != nullptr; });
  const bool has_rows = llvm::any_of(llvm::drop_end(sections), [&](const auto* section) {
    return !is_subscript(section) && !is_one(context, section->getLength());
  });
  if (!flagged && !has_step && !has_rows) {
    return false;
  }
  const SourceLocation where = sections.back()->getExprLoc();
  if (llvm::any_of(llvm::drop_begin(sections),
                   [](const auto* section) { return !indexed_type(section)->isArrayType(); })) {
    refuse(context, where,
           "a section of an array of pointers cannot be followed by another section; update each "
           "row by itself, as in rows[i][0:n]");
    return false;
  }
  if (sections.size() > kMostSections) {
    refuse(context, where, "the section has too many dimensions; update it in a loop");
    return false;
  }
  return true;
}

struct MotionItems {
  void add(Expr* item, const ValueDecl* declaration, Components components, Expr* mapper) {
    written.push_back(item);
    declarations.push_back(const_cast<ValueDecl*>(declaration));
    lists.push_back(std::move(components));
    mappers.push_back(mapper);
  }

  llvm::SmallVector<Expr*> written;
  llvm::SmallVector<ValueDecl*> declarations;
  llvm::SmallVector<Components, 4> lists;
  llvm::SmallVector<Expr*> mappers;
};

// A clause keeps its mappers in the order of the source, and its lists by declaration.
template <class Clause>
Expr* mapper_of(Clause& clause, const Expr* item) {
  const auto found = std::find_if(clause.varlist_begin(), clause.varlist_end(),
                                  [&](Expr* each) { return each->IgnoreParenImpCasts() == item; });
  return found == clause.varlist_end() ? nullptr
                                       : clause.mapperlist_begin()[found - clause.varlist_begin()];
}

template <class Clause>
OMPClause* with_described_sections(ASTContext& context, Clause& clause) {
  MotionItems items;
  llvm::SmallVector<Sections> strided;
  for (const auto& [declaration, components, unused] : clause.component_lists()) {
    Expr* item = components.front().getAssociatedExpression();
    Sections sections = sections_of(item);
    if (needs_description(context, sections, components.back().isNonContiguous())) {
      strided.push_back(std::move(sections));
    } else {
      items.add(item, declaration, Components(components), mapper_of(clause, item));
    }
  }
  if (strided.empty()) {
    return &clause;
  }
  for (const Sections& sections : strided) {
    const Components components = described_item(context, sections);
    items.add(sections.back(), components.back().getAssociatedDeclaration(), components,
              mapper_of(clause, sections.back()));
  }
  return Clause::Create(context, {clause.getBeginLoc(), clause.getLParenLoc(), clause.getEndLoc()},
                        items.written, items.declarations, items.lists, items.mappers,
#if LLVM_VERSION_MAJOR >= 22
                        clause.getIteratorModifier(),
#endif
                        clause.getMotionModifiers(), clause.getMotionModifiersLoc(),
                        clause.getMapperQualifierLoc(), clause.getMapperIdInfo());
}

}  // namespace

void describe_strided_sections(ASTContext& context, OMPExecutableDirective& update) {
  for (OMPClause* const& slot : update.clauses()) {
    auto& clause = const_cast<OMPClause*&>(slot);
    if (auto* to = dyn_cast<OMPToClause>(clause)) {
      clause = with_described_sections(context, *to);
    } else if (auto* from = dyn_cast<OMPFromClause>(clause)) {
      clause = with_described_sections(context, *from);
    }
  }
}

// Messages name an item as clang has printed it, which puts our count before what the program
// wrote.
void restore_section_names(llvm::Module& host) {
  for (llvm::GlobalVariable& global : host.globals()) {
    const auto* string = global.hasInitializer()
                             ? dyn_cast<llvm::ConstantDataArray>(global.getInitializer())
                             : nullptr;
    if (string != nullptr && string->isString() &&
        string->getAsString().starts_with(";([*(long[1]){")) {
      std::string name = ";" + string->getAsString().split("}])").second.str();
      name.resize(string->getNumElements());
      global.setInitializer(
          llvm::ConstantDataArray::getString(host.getContext(), name, /*AddNull=*/false));
    }
  }
}

// Beside a non-contiguous item, clang 19 takes a struct's last member for one of no dimensions, and
// stores an empty description over the member's address.
void remove_empty_descriptions(llvm::Module& host) {
  auto is_empty_description = [](const llvm::Type* type) {
    const auto* record = type->isArrayTy() && type->getArrayNumElements() == 0
                             ? dyn_cast<llvm::StructType>(type->getArrayElementType())
                             : nullptr;
    return record != nullptr && record->hasName() &&
           record->getName().starts_with("struct.descriptor_dim");
  };
  for (llvm::Function& function : host) {
    if (function.isDeclaration()) {
      continue;
    }
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* local = dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && is_empty_description(local->getAllocatedType()) &&
          local->hasOneUse()) {
        cast<llvm::StoreInst>(local->user_back())->eraseFromParent();
      }
    }
  }
}

}  // namespace gantry::plugin
