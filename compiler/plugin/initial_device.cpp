// OpenMP's omp_initial_device is -1. Clang refuses that in a `device` clause if it is a constant,
// and otherwise passes it to the runtime, to which -1 means that there was no clause.
#include <clang/Lex/Preprocessor.h>

#include "compiler/plugin/corrections.h"
#include "compiler/plugin/expression_builder.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// Casts the argument of each `device` clause to unsigned long, which the parser does not check.
class DeviceClauseWatcher {
 public:
  explicit DeviceClauseWatcher(Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const Token& token) {
    if (reading_) {
      return;
    }
    const bool follows_device = std::exchange(after_device_, is_word(token, "device"));
    if (token.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openmp_end)) {
      in_directive_ = token.is(tok::annot_pragma_openmp);
      depth_ = 0;
    } else if (token.is(tok::r_paren)) {
      --depth_;
    } else if (token.is(tok::l_paren)) {
      // A parser that may go back would meet both the old tokens and the new.
      if (in_directive_ && depth_ == 0 && follows_device && !preprocessor_->isBacktrackEnabled()) {
        cast_argument(token.getLocation());
      } else {
        ++depth_;
      }
    }
  }

 private:
  static bool is_word(const Token& token, StringRef word) {
    return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
  }

  // Up to the parenthesis that closes the clause, or to the end of a directive that lacks it.
  llvm::SmallVector<Token> read_argument() {
    llvm::SmallVector<Token> tokens;
    reading_ = true;
    for (int open = 1; open > 0 && in_directive_;) {
      Token& token = tokens.emplace_back();
      preprocessor_->Lex(token);
      open += token.is(tok::l_paren) ? 1 : token.is(tok::r_paren) ? -1 : 0;
      in_directive_ = !token.isOneOf(tok::annot_pragma_openmp_end, tok::eof);
    }
    reading_ = false;
    return tokens;
  }

  llvm::SmallVector<Token> spell(std::initializer_list<tok::TokenKind> kinds,
                                 SourceLocation where) const {
    llvm::SmallVector<Token> tokens;
    for (const tok::TokenKind kind : kinds) {
      Token& token = tokens.emplace_back();
      token.startToken();
      token.setKind(kind);
      token.setLocation(where);
      if (const char* keyword = tok::getKeywordSpelling(kind)) {
        token.setIdentifierInfo(preprocessor_->getIdentifierInfo(keyword));
      }
    }
    return tokens;
  }

  void cast_argument(SourceLocation where) {
    using namespace tok;
    llvm::SmallVector<Token> tokens = read_argument();
    const bool has_modifier = tokens.size() > 2 && tokens[1].is(colon);
    if (in_directive_ && tokens.size() > 1 && (!has_modifier || is_word(tokens[0], "device_num"))) {
      const auto opening =
          preprocessor_->getLangOpts().CPlusPlus
              ? spell({kw_static_cast, less, kw_unsigned, kw_long, greater, l_paren}, where)
              : spell({l_paren, kw_unsigned, kw_long, r_paren, l_paren}, where);
      tokens.insert(tokens.begin() + (has_modifier ? 2 : 0), opening.begin(), opening.end());
      tokens.push_back(tokens.back());
    }
    preprocessor_->EnterTokenStream(
        llvm::ArrayRef(tokens).copy(preprocessor_->getPreprocessorAllocator()),
        /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  Preprocessor* preprocessor_;
  bool in_directive_ = false;
  bool after_device_ = false;
  bool reading_ = false;
  int depth_ = 0;
};

// The program need not have included omp.h.
Expr* call_get_initial_device(ASTContext& context, SourceLocation where) {
  DeclContext* scope = context.getTranslationUnitDecl();
  if (context.getLangOpts().CPlusPlus) {
    scope = LinkageSpecDecl::Create(context, scope, {}, {}, LinkageSpecLanguageIDs::C, false);
  }
  const QualType type = context.getFunctionType(context.IntTy, {}, {});
  auto* function =
      FunctionDecl::Create(context, scope, {}, {}, &context.Idents.get("omp_get_initial_device"),
                           type, nullptr, SC_Extern);
  function->addAttr(NoThrowAttr::CreateImplicit(context));
  function->addAttr(VisibilityAttr::CreateImplicit(context, VisibilityAttr::Default));
  const ExpressionBuilder make(context, where);
  Expr* callee =
      make.convert(make.name(function), CK_FunctionToPointerDecay, context.getPointerType(type));
  return make.convert(CallExpr::Create(context, callee, {}, context.IntTy, VK_PRValue, where, {}),
                      CK_IntegralCast, context.LongTy);
}

}  // namespace

std::function<void(const Token&)> accept_initial_device(Preprocessor& preprocessor) {
  return DeviceClauseWatcher(preprocessor);
}

void resolve_initial_device(ASTContext& context, OMPExecutableDirective& directive) {
  const auto* clause = directive.getSingleClause<OMPDeviceClause>();
  if (clause == nullptr || clause->getModifier() == OMPC_DEVICE_ancestor) {
    return;
  }
  ExpressionBuilder make(context, clause->getBeginLoc());
  Expr* given = make.once(clause->getDevice());
  Expr* host = call_get_initial_device(context, clause->getBeginLoc());
  Expr* device = make.with_values(make.if_equal(given, make.number(-1), host, given));
  // Clang passes the value to the runtime in whatever type it has.
  if (isa<OMPInteropDirective>(directive)) {
    device = make.convert(device, CK_IntegralCast, context.IntTy);
  }
  *const_cast<OMPDeviceClause*>(clause)->children().begin() = device;
}

}  // namespace gantry::plugin
