#include "compiler/flang/device/loops.h"

#include <mlir/IR/Matchers.h>

#include <list>

#include "compiler/flang/device/data_sharing.h"

namespace gantry::flang {
namespace {

using Schedule = omp::ClauseScheduleKind;

// Iterations are numbered from zero, across all the collapsed loops.
struct Range {
  Value first;
  Value end;
};

// A thread among those of its team, or a team among all.
struct Member {
  Value rank;
  Value size;
};

// Whether every team is sure to give the clause the same value.
bool is_uniform(Value clause) {
  if (!clause || matchPattern(clause, mlir::m_Constant())) {
    return true;
  }
  auto argument = dyn_cast<mlir::BlockArgument>(clause);
  return argument && isa<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp()) &&
         argument.getOwner()->isEntryBlock();
}

// The lanes of `do simd` run one after another, so the thread's copies serve them. Flang would have
// them combine an array straight into the original.
void share_reductions(omp::WsloopOp loop, omp::SimdOp simd) {
  if (!loop || !simd) {
    return;
  }
  for (auto [lanes, threads] :
       zip_equal(cast<omp::BlockArgOpenMPOpInterface>(*simd).getReductionBlockArgs(),
                 cast<omp::BlockArgOpenMPOpInterface>(*loop).getReductionBlockArgs())) {
    lanes.replaceAllUsesWith(threads);
  }
  simd.getReductionVarsMutable().clear();
}

class LoopLowering {
 public:
  LoopLowering(omp::LoopNestOp nest, SmallVector<Operation*> constructs, Runtime runtime)
      : nest_(nest), constructs_(std::move(constructs)), flow_(constructs_.front(), runtime) {}

  void run() {
    share_reductions(find<omp::WsloopOp>(), find<omp::SimdOp>());
    std::list<DataSharing> environments;
    for (Operation* construct : constructs_) {
      environments.emplace_back(flow_, construct);
    }
    count_iterations();
    start_linear(find<omp::WsloopOp>());
    start_linear(find<omp::SimdOp>());
    share_among_teams({flow_.word(0), count_});
    for (DataSharing& environment : llvm::reverse(environments)) {
      environment.finish();
    }
    auto loop = find<omp::WsloopOp>();
    if (loop && !loop.getNowait() && needs_own_barrier(constructs_.front())) {
      flow_.barrier();
    }
    constructs_.front()->erase();
  }

 private:
  struct Level {
    Value first;
    Value step;
    Value count;
  };
  struct Linear {
    Value original;
    Value copy;
    Value first;
    Value step;
  };

  template <class Op>
  Op find() const {
    const auto* found = find_if(constructs_, llvm::IsaPred<Op>);
    return found != constructs_.end() ? cast<Op>(*found) : nullptr;
  }

  Value as_word(Value integer) { return flow_.resize(integer, flow_.getI64Type()); }
  Value chunk_of(Value clause) {
    return clause ? flow_.max(as_word(clause), flow_.word(1)) : clause;
  }
  Member thread() { return {flow_.ask("omp_get_thread_num"), flow_.ask("omp_get_num_threads")}; }
  Member team() { return {flow_.ask("omp_get_team_num"), flow_.ask("omp_get_num_teams")}; }

  void count_iterations() {
    count_ = flow_.word(1);
    for (auto [first, last, step] :
         zip_equal(nest_.getLoopLowerBounds(), nest_.getLoopUpperBounds(), nest_.getLoopSteps())) {
      Level& level = levels_.emplace_back(Level{as_word(first), as_word(step)});
      level.count = flow_.trip_count(level.first, as_word(last), level.step);
      count_ = flow_.multiply(count_, level.count);
    }
  }

  template <class Op>
  void start_linear(Op construct) {
    if (!construct || construct.getLinearVars().empty()) {
      return;
    }
    for (auto [original, step, type] :
         zip_equal(construct.getLinearVars(), construct.getLinearStepVars(),
                   construct.getLinearVarTypesAttr().template getAsValueRange<mlir::TypeAttr>())) {
      if (is_contained(llvm::map_range(linear_, [](Linear each) { return each.original; }),
                       original)) {
        continue;
      }
      const Value copy = flow_.local(type);
      linear_.push_back({original, copy, flow_.load(type, original), flow_.resize(step, type)});
      Value(original).replaceUsesWithIf(
          copy, [&](mlir::OpOperand& use) { return nest_->isProperAncestor(use.getOwner()); });
    }
    // The last iteration changes the original, which another thread may have yet to read.
    if (find<omp::WsloopOp>()) {
      flow_.barrier();
    }
  }

  void iterate(Value number) {
    for (const Linear& each : linear_) {
      const Value steps = flow_.resize(number, each.step.getType());
      flow_.store(flow_.add(each.first, flow_.multiply(steps, each.step)), each.copy);
    }
    SmallVector<Value> indices(levels_.size());
    Value rest = number;
    for (size_t i = levels_.size(); i-- > 0;) {
      const Level& level = levels_[i];
      const Value steps = i > 0 ? flow_.remainder(rest, level.count) : rest;
      rest = i > 0 ? flow_.divide(rest, level.count) : rest;
      indices[i] = flow_.resize(flow_.add(level.first, flow_.multiply(steps, level.step)),
                                nest_.getIVs()[i].getType());
    }
    flow_.insert_moved(nest_.getRegion(), indices);
    if (!linear_.empty()) {
      flow_.when(flow_.equal(flow_.add(number, flow_.word(1)), count_), [&] {
        for (const Linear& each : linear_) {
          flow_.store(flow_.load(each.step.getType(), each.copy), each.original);
        }
      });
    }
  }

  void run_all(Range range) {
    flow_.for_each(range.first, range.end, flow_.word(1), [&](Value number) { iterate(number); });
  }

  // Neighbouring threads of a GPU then read neighbouring elements.
  void run_interleaved(Range range, Member member) {
    flow_.for_each(flow_.add(range.first, member.rank), range.end, member.size,
                   [&](Value number) { iterate(number); });
  }

  // Without a chunk, each member has one part, and their lengths differ by at most one.
  void deal(Range range, Value chunk, Member member, function_ref<void(Range)> take) {
    if (chunk) {
      flow_.for_each(flow_.add(range.first, flow_.multiply(member.rank, chunk)), range.end,
                     flow_.multiply(member.size, chunk), [&](Value first) {
                       take({first, flow_.min(flow_.add(first, chunk), range.end)});
                     });
      return;
    }
    const Value count = flow_.subtract(range.end, range.first);
    auto start_of = [&](Value rank) {
      const Value even = flow_.multiply(rank, flow_.divide(count, member.size));
      return flow_.add(flow_.add(range.first, even),
                       flow_.min(rank, flow_.remainder(count, member.size)));
    };
    take({start_of(member.rank), start_of(flow_.add(member.rank, flow_.word(1)))});
  }

  bool is_interleaved(omp::WsloopOp loop) const {
    const Schedule kind = loop.getScheduleKind().value_or(Schedule::Auto);
    const bool by_ones = kind == Schedule::Static && loop.getScheduleChunk() &&
                         matchPattern(loop.getScheduleChunk(), mlir::m_One());
    return !loop.getOrdered() && (by_ones || (kind == Schedule::Auto && flow_.is_for_gpu()));
  }

  void share_among_teams(Range range) {
    auto distribute = find<omp::DistributeOp>();
    if (!distribute) {
      share_among_threads(range);
      return;
    }
    auto loop = find<omp::WsloopOp>();
    auto parallel = dyn_cast<omp::ParallelOp>(distribute->getParentOp());
    const bool is_free = flow_.is_for_gpu() && !distribute.getDistScheduleStatic();
    if (is_free && !loop) {
      run_interleaved(range, team());
    } else if (is_free && is_interleaved(loop) && is_uniform(parallel.getNumThreads()) &&
               is_uniform(parallel.getIfExpr())) {
      const Member outer = team();
      const Member inner = thread();
      run_interleaved(range, {flow_.add(flow_.multiply(outer.rank, inner.size), inner.rank),
                              flow_.multiply(outer.size, inner.size)});
    } else {
      deal(range, chunk_of(distribute.getDistScheduleChunkSize()), team(),
           [&](Range part) { share_among_threads(part); });
    }
  }

  void share_among_threads(Range range) {
    auto loop = find<omp::WsloopOp>();
    if (!loop) {
      run_all(range);
    } else if (is_interleaved(loop)) {
      run_interleaved(range, thread());
    } else if (!loop.getOrdered() &&
               is_contained({Schedule::Static, Schedule::Auto},
                            loop.getScheduleKind().value_or(Schedule::Auto))) {
      deal(range, chunk_of(loop.getScheduleChunk()), thread(), [&](Range part) { run_all(part); });
    } else {
      dispatch(range, loop);
    }
  }

  // libomp's code for it. Every loop is monotonic, which each of them may be.
  static int32_t code_of_schedule(omp::WsloopOp loop) {
    enum : int32_t { kChunked = 33, kBlocked, kDynamic, kGuided, kRuntime };
    constexpr int32_t kOrdered = 32;
    constexpr int32_t kMonotonic = 1 << 29;
    const Schedule kind = loop.getScheduleKind().value_or(Schedule::Auto);
    const int32_t code = kind == Schedule::Dynamic   ? kDynamic
                         : kind == Schedule::Guided  ? kGuided
                         : kind == Schedule::Runtime ? kRuntime
                         : loop.getScheduleChunk()   ? kChunked
                                                     : kBlocked;
    return (code + (loop.getOrdered() ? kOrdered : 0)) | kMonotonic;
  }

  void dispatch(Range range, omp::WsloopOp loop) {
    const Value one = flow_.word(1);
    flow_.call_runtime(
        "__kmpc_dispatch_init_8", nullptr,
        {flow_.int32(code_of_schedule(loop)), range.first, flow_.subtract(range.end, one), one,
         loop.getScheduleChunk() ? chunk_of(loop.getScheduleChunk()) : one});
    const Type word = flow_.getI64Type();
    const Value first = flow_.local(word);
    const Value last = flow_.local(word);
    const SmallVector<Value> results = {flow_.local(flow_.getI32Type()), first, last,
                                        flow_.local(word)};
    auto take_chunk = [&] {
      return flow_.is_not_zero(
          flow_.call_runtime("__kmpc_dispatch_next_8", flow_.getI32Type(), results));
    };
    flow_.repeat_while(take_chunk, [&] {
      flow_.for_each(flow_.load(word, first), flow_.add(flow_.load(word, last), one), one,
                     [&](Value number) {
                       iterate(number);
                       if (loop.getOrdered()) {
                         flow_.call_runtime("__kmpc_dispatch_fini_8", nullptr);
                       }
                     });
    });
  }

  omp::LoopNestOp nest_;
  const SmallVector<Operation*> constructs_;  // the outermost first
  Flow flow_;
  SmallVector<Level> levels_;
  SmallVector<Linear> linear_;
  Value count_;
};

}  // namespace

bool needs_own_barrier(Operation* worksharing) {
  return !isa<omp::ParallelOp>(worksharing->getParentOp()) ||
         !isa<omp::TerminatorOp>(worksharing->getNextNode());
}

void lower_loop(omp::LoopNestOp nest, Runtime runtime) {
  SmallVector<Operation*> constructs;
  for (Operation* each = nest->getParentOp(); isa<omp::LoopWrapperInterface>(each);
       each = each->getParentOp()) {
    constructs.insert(constructs.begin(), each);
  }
  LoopLowering(nest, std::move(constructs), runtime).run();
}

}  // namespace gantry::flang
