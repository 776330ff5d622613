// A kernel's arguments are the variables that its region uses, in the order of their first use.
// With a metadirective or an `#ifdef` in the region, the host and a device can disagree about them,
// and about whether there are teams. Clang does not check.
#include "compiler/plugin/signatures.h"

#include <clang/Lex/Lexer.h>

#include "compiler/plugin/captures.h"
#include "compiler/plugin/entries.h"
#include "compiler/plugin/expression_builder.h"
#include "compiler/plugin/refusal.h"

namespace gantry::plugin {
namespace {

using namespace clang;

// Rows of a place, the teams and the arguments.
constexpr llvm::StringLiteral kSignaturesTable = "gantry.signatures";
constexpr llvm::StringLiteral kTeams = "teams";

using Words = std::vector<std::string>;

std::string line_of(const ASTContext& context, SourceLocation where) {
  return std::to_string(context.getSourceManager().getPresumedLineNumber(where));
}

std::string place_of(const ASTContext& context, const OMPExecutableDirective& target,
                     const FunctionDecl* function) {
  std::string place = line_of(context, target.getBeginLoc()) + " ";
  if (function != nullptr) {
    llvm::raw_string_ostream stream(place);
    function->getNameForDiagnostic(stream, context.getPrintingPolicy(), /*Qualified=*/true);
  }
  return place;
}

// It ends with the name that the user knows.
std::string word_for(const ASTContext& context, const CapturedStmt::Capture& capture,
                     const FieldDecl& field) {
  if (capture.capturesThis()) {
    return "&this";
  }
  if (capture.capturesVariableArrayType()) {
    return "=the length on line " +
           line_of(context, field.getCapturedVLAType()->getSizeExpr()->getBeginLoc());
  }
  return (capture.capturesVariable() ? "&" : "=") + capture.getCapturedVar()->getNameAsString();
}

Words words_for(const ASTContext& context, const OMPExecutableDirective& target) {
  const CapturedStmt* region = target.getCapturedStmt(llvm::omp::OMPD_target);
  Words words;
  for (auto [capture, field] :
       llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields())) {
    words.push_back(word_for(context, capture, *field));
  }
  return words;
}

llvm::SmallVector<const OMPClause*> limits_of(const OMPExecutableDirective& target) {
  llvm::SmallVector<const OMPClause*> limits;
  if (const OMPExecutableDirective* teams = teams_of(target)) {
    llvm::copy_if(teams->clauses(), std::back_inserter(limits),
                  llvm::IsaPred<OMPNumTeamsClause, OMPThreadLimitClause>);
  }
  return limits;
}

Signature signature_of(const ASTContext& context, const OMPExecutableDirective& target) {
  Signature signature = {teams_of(target) != nullptr ? kTeams.str() : "",
                         words_for(context, target)};
  for (const OMPClause* limit : limits_of(target)) {
    const SourceManager& sources = context.getSourceManager();
    const SourceRange spelling = {sources.getSpellingLoc(limit->getBeginLoc()),
                                  sources.getSpellingLoc(limit->getEndLoc())};
    signature.teams += " " + Lexer::getSourceText(CharSourceRange::getTokenRange(spelling), sources,
                                                  context.getLangOpts())
                                 .str();
  }
  return signature;
}

// Where the host sets no limits, the runtime finds constant ones in the kernel. `teams` is of the
// target's own signature.
bool can_launch(const ASTContext& context, const Signature& host,
                const OMPExecutableDirective& target, const std::string& teams) {
  auto is_kept = [&](const OMPClause* limit) {
    Expr::EvalResult number;
    return cast<Expr>(*limit->children().begin())->EvaluateAsInt(number, context) &&
           (host.teams == kTeams || host.teams.empty());
  };
  return teams == host.teams || (!teams.empty() && llvm::all_of(limits_of(target), is_kept));
}

// The first that `given` has too few of.
const std::string* first_lacking(const Words& needed, const Words& given) {
  const auto found = llvm::find_if(needed, [&](const std::string& word) {
    return llvm::count(needed, word) > llvm::count(given, word);
  });
  return found != needed.end() ? &*found : nullptr;
}

// Clang has no call that changes a region's list. Every argument is as wide as a pointer.
void take_arguments(ASTContext& context, OMPExecutableDirective& target, const Words& given) {
  // A target construct's outermost region is its task.
  auto* task = cast<CapturedStmt>(target.getAssociatedStmt());
  auto* region = cast<CapturedStmt>(task->getCapturedStmt());
  auto* record = const_cast<RecordDecl*>(region->getCapturedRecordDecl());
  const llvm::SmallVector<FieldDecl*> fields(record->fields());
  Words unplaced = words_for(context, target);
  llvm::SmallVector<CapturedStmt::Capture> captures;
  llvm::SmallVector<Expr*> sources;
  for (const std::string& word : given) {
    const size_t index = llvm::find(unplaced, word) - unplaced.begin();
    if (index < unplaced.size()) {
      unplaced[index].clear();
      captures.push_back(region->capture_begin()[index]);
      sources.push_back(region->capture_init_begin()[index]);
      record->removeDecl(fields[index]);
      record->addDecl(fields[index]);
    } else {
      const QualType type = context.getUIntPtrType();
      const SourceLocation where = target.getBeginLoc();
      auto* unused = VarDecl::Create(context, record->getDeclContext(), where, where,
                                     &context.Idents.get("unused"), type, nullptr, SC_None);
      auto* field = FieldDecl::Create(context, record, where, where, nullptr, type, nullptr,
                                      nullptr, /*Mutable=*/false, ICIS_NoInit);
      field->setAccess(AS_private);
      captures.emplace_back(where, CapturedStmt::VCK_ByCopy, unused);
      sources.push_back(ExpressionBuilder(context, where).name(unused));
      record->addDecl(field);
    }
  }
  region = CapturedStmt::Create(context, region->getCapturedStmt(), CR_OpenMP, captures, sources,
                                region->getCapturedDecl(), record);
  // The statement is stored after the sources.
  *reinterpret_cast<Stmt**>(task->capture_init_end()) = region;
  task->getCapturedDecl()->setBody(region);
}

}  // namespace

void Signatures::add(const ASTContext& context, const OMPExecutableDirective& target,
                     const FunctionDecl* function) {
  by_place_[place_of(context, target, function)].push_back(signature_of(context, target));
}

void Signatures::write(llvm::Module& host) const {
  for (const auto& [place, regions] : by_place_) {
    for (const auto& [teams, arguments] : regions) {
      TextRow row = {place.str(), teams};
      llvm::append_range(row, arguments);
      add_row(host, kSignaturesTable, row);
    }
  }
}

void Signatures::read(const llvm::Module& host) {
  for (const TextRow& row : read_rows(host, kSignaturesTable)) {
    by_place_[row[0]].push_back({row[1], Words(row.begin() + 2, row.end())});
  }
}

void Signatures::conform(ASTContext& context, OMPExecutableDirective& target,
                         const FunctionDecl* function) const {
  const std::vector<Signature> candidates = by_place_.lookup(place_of(context, target, function));
  const Signature needed = signature_of(context, target);
  if (candidates.empty() || llvm::any_of(candidates, [&](const Signature& given) {
        return can_launch(context, given, target, needed.teams) &&
               given.arguments == needed.arguments;
      })) {
    return;
  }
  const Signature& given = candidates.front();
  const SourceLocation where = target.getBeginLoc();
  if (!llvm::all_equal(candidates)) {
    refuse(context, where,
           "this is one of several regions on its line, and uses other variables on the device "
           "than on the host; give it a line and a function of its own");
  } else if (!can_launch(context, given, target, needed.teams)) {
    refuse(
        context, where,
        "the host's variant of this region would launch the device's with the wrong teams; give "
        "both a teams construct, with the same limits or with constant ones for the device alone");
  } else if (const std::string* word = first_lacking(needed.arguments, given.arguments)) {
    refuse(context, where,
           "the host does not pass '" + word->substr(1) +
               "' as the device's variant of this region needs it; use it in the host's variant "
               "too, and name it in a map or firstprivate clause");
  } else {
    take_arguments(context, target, given.arguments);
  }
}

}  // namespace gantry::plugin
