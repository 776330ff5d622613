#include "compiler/flang/host/launch.h"

#include <mlir/IR/IRMapping.h>
#include <mlir/IR/Matchers.h>

#include "compiler/flang/host/uses.h"
#include "compiler/flang/host/variable.h"

namespace gantry::flang {
namespace {

constexpr int64_t kMostThreadsOfAnyTeam = 1024;

// Computes, before the region, a value that the region computes as it begins. Null if it cannot.
Value on_host(FirCode& host, omp::TargetOp target, Value value) {
  if (!value || !target.getRegion().isAncestor(value.getParentRegion())) {
    return value;
  }
  if (auto argument = dyn_cast<mlir::BlockArgument>(value)) {
    SmallVector<std::pair<Value, mlir::BlockArgument>> given;
    cast<omp::BlockArgOpenMPOpInterface>(*target).getBlockArgsPairs(given);
    const auto* found = find_if(given, [&](const auto& pair) { return pair.second == argument; });
    auto item = found != given.end() ? found->first.getDefiningOp<omp::MapInfoOp>() : nullptr;
    return item ? variable_of(item) : found != given.end() ? found->first : nullptr;
  }
  Operation* source = value.getDefiningOp();
  if (source->getNumRegions() != 0 ||
      !(isMemoryEffectFree(source) || isa<fir::LoadOp, hlfir::DeclareOp>(source))) {
    return nullptr;
  }
  mlir::IRMapping copies;
  for (const Value operand : source->getOperands()) {
    const Value copy = on_host(host, target, operand);
    if (!copy) {
      return nullptr;
    }
    copies.map(operand, copy);
  }
  return host.clone(*source, copies)->getResult(cast<mlir::OpResult>(value).getResultNumber());
}

// The one construct in `parent`, if it has no other.
template <class Op>
Op only_child(Operation* parent) {
  SmallVector<Operation*> found;
  for (Operation& child : parent->getRegion(0).getOps()) {
    child.walk<mlir::WalkOrder::PreOrder>([&](Operation* each) {
      const bool is_construct = isa_and_present<omp::OpenMPDialect>(each->getDialect()) &&
                                !each->hasTrait<mlir::OpTrait::IsTerminator>();
      if (is_construct) {
        found.push_back(each);
      }
      return is_construct ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
    });
  }
  return found.size() == 1 ? dyn_cast<Op>(found.front()) : nullptr;
}

bool reduces_array(omp::TeamsOp teams) {
  return any_of(teams.getReductionVars().getTypes(), fir::isBoxAddress);
}

// The constructs that make a copy of the variable, or of such a copy.
void find_copiers(Value variable, SmallVector<Operation*>& found) {
  for (mlir::OpOperand* use : real_uses(variable)) {
    SmallVector<std::pair<Value, mlir::BlockArgument>> copies;
    if (auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(use->getOwner())) {
      construct.getBlockArgsPairs(copies);
    }
    for (auto [original, copy] : copies) {
      if (original == use->get()) {
        found.push_back(use->getOwner());
        find_copiers(copy, found);
      }
    }
  }
}

// gantry-link counts the copies that are locals of a fixed size.
void count_private_bytes(FirCode& host, omp::TargetOp target, Launch& launch) {
  launch.private_bytes_per_team = launch.private_bytes_per_thread = host.word(0);
  SmallVector<std::pair<Value, mlir::BlockArgument>> given;
  cast<omp::BlockArgOpenMPOpInterface>(*target).getBlockArgsPairs(given);
  for (const mlir::BlockArgument inside : make_second_range(given)) {
    const Type type = inside.getType();
    SmallVector<Operation*> copiers;
    if (!fir::isPointerType(type) &&
        fir::hasDynamicSize(fir::unwrapPassByRefType(fir::unwrapRefType(type)))) {
      find_copiers(inside, copiers);
    }
    for (Operation* copier : copiers) {
      const bool is_threads =
          isa<omp::ParallelOp>(copier) || copier->getParentOfType<omp::ParallelOp>();
      Value& sum = is_threads ? launch.private_bytes_per_thread : launch.private_bytes_per_team;
      sum = host.add(sum, Variable::of(host, on_host(host, target, inside)).bytes(host));
    }
  }
}

}  // namespace

Launch::Launch(FirCode& host, omp::TargetOp target) {
  count_private_bytes(host, target, *this);
  auto evaluate = [&](Operation* construct, Value clause) {
    const Value value = on_host(host, target, clause);
    if (clause && !value && isa<omp::TeamsOp>(construct)) {
      construct->emitError(
          "the host cannot evaluate a clause of this teams construct; compute its value before the "
          "target region");
    }
    return value;
  };
  auto limit_threads = [&](Operation* construct, Value clause) {
    const Value limit = evaluate(construct, clause);
    llvm::APInt number;
    if (limit && matchPattern(limit, mlir::m_ConstantInt(&number))) {
      const auto fixed =
          static_cast<int32_t>(std::min(number.getSExtValue(), kMostThreadsOfAnyTeam));
      most_threads = most_threads > 0 ? std::min(most_threads, fixed) : fixed;
    } else if (limit) {
      most_threads = std::max(most_threads, 0);
    }
    if (limit) {
      threads = threads ? host.min(threads, host.as_word(limit)) : host.as_word(limit);
    }
  };

  limit_threads(target, target.getThreadLimit());
  teams = host.word(1);
  auto league = only_child<omp::TeamsOp>(target);
  if (league) {
    limit_threads(league, league.getThreadLimit());
    const Value count = evaluate(league, league.getNumTeamsUpper());
    teams = count ? host.as_word(count) : host.word(0);
    if (const Value condition = evaluate(league, league.getIfExpr())) {
      teams = host.select(condition, teams, host.word(1));
    }
  }
  Operation* outer = league ? league.getOperation() : target.getOperation();
  auto parallel = only_child<omp::ParallelOp>(outer);
  // The region's own code may change a variable before it reads it for a clause or a bound.
  auto is_settled = [](Value value) {
    return value && (isa<mlir::BlockArgument>(value) || matchPattern(value, mlir::m_Constant()));
  };
  if (parallel && is_settled(parallel.getNumThreads())) {
    limit_threads(parallel, parallel.getNumThreads());
  }

  auto loop = league ? only_child<omp::DistributeOp>(parallel ? parallel : outer) : nullptr;
  shares_loop_among_threads = parallel && (loop || !league);
  // Every thread starts and combines a whole array, so there should be no more than can run at
  // once.
  if (!loop || reduces_array(league)) {
    return;
  }
  auto nest = cast<omp::LoopNestOp>(loop.getWrappedLoop());
  Value product = host.word(1);
  for (auto bounds :
       zip_equal(nest.getLoopLowerBounds(), nest.getLoopUpperBounds(), nest.getLoopSteps())) {
    auto [first, last, step] = bounds;
    if (!is_settled(first) || !is_settled(last) || !is_settled(step)) {
      return;
    }
    auto word = [&](Value bound) { return host.as_word(on_host(host, target, bound)); };
    product = host.multiply(product, host.trip_count(word(first), word(last), word(step)));
  }
  trip_count = host.max(product, host.word(1));
}

}  // namespace gantry::flang
