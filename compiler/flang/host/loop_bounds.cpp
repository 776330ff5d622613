#include "compiler/flang/host/loop_bounds.h"

#include <mlir/IR/IRMapping.h>

#include "compiler/flang/host/arguments.h"

namespace gantry::flang {
namespace {

// Plans to compute in the region what the host has computed before it.
class Recomputation {
 public:
  explicit Recomputation(omp::TargetOp target) {
    auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target);
    for (auto [each, inside] : zip_equal(target.getMapVars(), arguments.getMapBlockArgs())) {
      auto item = each.getDefiningOp<omp::MapInfoOp>();
      auto outer = variable_of(item).getDefiningOp<hlfir::DeclareOp>();
      const auto users = inside.getUsers();
      const auto inner = find_if(users, llvm::IsaPred<hlfir::DeclareOp>);
      if (outer && inner != users.end()) {
        copies_.map(outer.getResults(), (*inner)->getResults());
        if (!is_firstprivate(item)) {
          mapped_.insert(outer);
        }
      }
    }
  }

  // Null if the host's value is as good, or the region cannot compute it.
  Value write(Value value, Code& code) {
    if (!plan(value, false) || !reads_mapped_) {
      return nullptr;
    }
    for (Operation* step : steps_) {
      code.clone(*step, copies_);
    }
    return copies_.lookup(value);
  }

 private:
  bool plan(Value value, bool is_read) {
    Operation* source = value.getDefiningOp();
    if (const Value copy = copies_.lookupOrNull(value)) {
      reads_mapped_ |= is_read && mapped_.contains(source);
      return copy.getType() == value.getType();
    }
    const bool is_load = isa_and_present<fir::LoadOp>(source);
    if (source == nullptr || source->getNumRegions() != 0 || isa<fir::AddrOfOp>(source) ||
        !(is_load || isMemoryEffectFree(source))) {
      return false;
    }
    is_read |= is_load && fir::isa_trivial(value.getType());
    if (!all_of(source->getOperands(), [&](Value operand) { return plan(operand, is_read); })) {
      return false;
    }
    steps_.insert(source);
    return true;
  }

  mlir::IRMapping copies_;
  llvm::DenseSet<Operation*> mapped_;
  llvm::SetVector<Operation*> steps_;
  bool reads_mapped_ = false;
};

}  // namespace

void read_loop_bounds_on_device(omp::TargetOp target) {
  auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target);
  for (auto [value, inside] :
       zip_equal(target.getHostEvalVars(), arguments.getHostEvalBlockArgs())) {
    const auto users = inside.getUsers();
    const auto loop = find_if(users, llvm::IsaPred<omp::LoopNestOp>);
    if (loop == users.end()) {
      continue;
    }
    Code code(target.getRegion().findAncestorOpInRegion(**loop));
    if (const Value bound = Recomputation(target).write(value, code)) {
      inside.replaceAllUsesWith(bound);
    }
  }
}

}  // namespace gantry::flang
