#include "compiler/flang/host/steps.h"

#include <flang/Parser/parse-tree-visitor.h>
#include <flang/Parser/parse-tree.h>

namespace gantry::flang {
namespace {

namespace parser = Fortran::parser;
using Fortran::common::Indirection;

// Empty unless the name is a step's.
std::optional<size_t> dimension_in(StringRef name) {
  size_t commas = 0;
  int depth = 0;
  for (const char letter : llvm::reverse(name)) {
    depth += letter == ')' ? 1 : letter == '(' ? -1 : 0;
    commas += letter == ',' && depth == 0 ? 1 : 0;
    if (depth < 0) {
      return commas;
    }
  }
  return std::nullopt;
}

class StepSeparator {
 public:
  // Flang's walk calls these by name.
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Node>
  bool Pre(Node& /*node*/) {
    return true;
  }
  template <class Node>
  void Post(Node& /*node*/) {}

  bool Pre(parser::ExecutableConstruct& /*construct*/) {
    steps_.emplace_back();
    return true;
  }
  void Post(parser::OmpMapClause& clause) { separate(std::get<parser::OmpObjectList>(clause.t)); }
  void Post(parser::OmpToClause& clause) { separate(std::get<parser::OmpObjectList>(clause.t)); }
  void Post(parser::OmpFromClause& clause) { separate(std::get<parser::OmpObjectList>(clause.t)); }
  void Post(parser::ExecutableConstruct& construct) {
    if (!steps_.back().empty()) {
      associate(construct, std::move(steps_.back()));
    }
    steps_.pop_back();
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  void separate(parser::OmpObjectList& objects) {
    for (auto object = objects.v.begin(); object != objects.v.end() && !steps_.empty();) {
      auto* designator = std::get_if<parser::Designator>(&object++->u);
      auto* reference = designator ? std::get_if<parser::DataRef>(&designator->u) : nullptr;
      auto* section =
          reference ? std::get_if<Indirection<parser::ArrayElement>>(&reference->u) : nullptr;
      if (section == nullptr) {
        continue;
      }
      for (parser::SectionSubscript& subscript : section->value().subscripts) {
        auto* triplet = std::get_if<parser::SubscriptTriplet>(&subscript.u);
        auto step = triplet ? std::exchange(std::get<2>(triplet->t), std::nullopt) : std::nullopt;
        if (!step) {
          continue;
        }
        parser::Expr& value = step->thing.thing.value();
        const parser::CharBlock name(designator->source.begin(), value.source.end());
        steps_.back().emplace_back(parser::Name{name}, parser::Selector(std::move(value)));
        parser::Designator item(parser::DataRef(parser::Name{name}));
        item.source = name;
        objects.v.emplace(object, std::move(item));
      }
    }
  }

  static void associate(parser::ExecutableConstruct& construct,
                        std::list<parser::Association> steps) {
    const parser::CharBlock source = std::get<parser::Name>(steps.front().t).source;
    parser::Statement<parser::AssociateStmt> begin(
        std::nullopt, parser::AssociateStmt(std::optional<parser::Name>(), std::move(steps)));
    parser::Statement<parser::EndAssociateStmt> end(
        std::nullopt, parser::EndAssociateStmt(std::optional<parser::Name>()));
    begin.source = source;
    end.source = source;
    parser::Block block;
    block.emplace_back(std::move(construct));
    construct = parser::ExecutableConstruct(Indirection<parser::AssociateConstruct>(
        parser::AssociateConstruct(std::move(begin), std::move(block), std::move(end))));
  }

  std::vector<std::list<parser::Association>> steps_;  // for each construct that is being walked
};

}  // namespace

void separate_steps(parser::Program& program) {
  StepSeparator separator;
  parser::Walk(program, separator);
}

bool is_step(omp::MapInfoOp item) {
  return dimension_in(item.getName().value_or("")).has_value();
}

Value step_of(FirCode& code, omp::MapInfoOp section, size_t dimension) {
  for (Operation* next = section->getNextNode(); next != nullptr; next = next->getNextNode()) {
    auto item = dyn_cast<omp::MapInfoOp>(next);
    if (item && !is_step(item)) {
      break;
    }
    if (item && dimension_in(item.getName().value_or("")) == dimension) {
      return code.as_word(code.make<fir::LoadOp>(item.getVarPtr()));
    }
  }
  return code.word(1);
}

}  // namespace gantry::flang
