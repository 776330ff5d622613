#include "compiler/flang/device/data_sharing.h"

#include <mlir/IR/Matchers.h>

#include "compiler/flang/ir/marks.h"

namespace gantry::flang {
namespace {

template <class Declaration>
Declaration declaration_of(Operation* construct, const llvm::Twine& attribute, size_t index) {
  const auto names = construct->getAttrOfType<mlir::ArrayAttr>(attribute.str());
  return construct->getParentOfType<ModuleOp>().lookupSymbol<Declaration>(
      cast<mlir::SymbolRefAttr>(names[index]));
}

bool grows_stack(Operation* construct) {
  bool grows = false;
  for (const char* clause : {"private_syms", "reduction_syms", "in_reduction_syms"}) {
    const auto names = construct->getAttrOfType<mlir::ArrayAttr>(clause);
    for (size_t i = 0; names && i < names.size(); ++i) {
      declaration_of<Operation*>(construct, clause, i)->walk([&](LLVM::AllocaOp local) {
        grows |= !matchPattern(local.getArraySize(), mlir::m_Constant());
      });
    }
  }
  return grows;
}

}  // namespace

DataSharing::DataSharing(Flow& flow, Operation* construct) : flow_(flow), construct_(construct) {
  if (grows_stack(construct)) {
    const Value any = flow.local(flow.getI8Type());
    auto cast = any.getDefiningOp<LLVM::AddrSpaceCastOp>();
    stack_ = flow.make<LLVM::StackSaveOp>(cast ? cast.getArg().getType() : any.getType());
  }
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(construct);
  for (auto [index, inside] : enumerate(clauses.getPrivateBlockArgs())) {
    make_private(declaration_of<omp::PrivateClauseOp>(construct, "private_syms", index),
                 clauses.getPrivateVars()[index], inside);
  }
  // Of a variable that is firstprivate and lastprivate too.
  if (construct->hasAttr("private_needs_barrier") && isa<omp::WsloopOp>(construct)) {
    flow.barrier();
  }
  start_reductions(clauses.getReductionVars(), clauses.getReductionBlockArgs(), "reduction");
  start_reductions(clauses.getInReductionVars(), clauses.getInReductionBlockArgs(), "in_reduction");
  for (auto [original, inside] :
       zip_equal(clauses.getTaskReductionVars(), clauses.getTaskReductionBlockArgs())) {
    inside.replaceAllUsesWith(original);
  }
}

void DataSharing::make_private(omp::PrivateClauseOp privatizer, Value original, Value inside) {
  // A string is passed as its address and length, and the privatizer makes its storage.
  const bool is_value = original.getType() != flow_.pointer_type();
  Value copy =
      is_value ? flow_.make<LLVM::PoisonOp>(original.getType()) : flow_.local(privatizer.getType());
  if (!privatizer.getInitRegion().empty()) {
    copy = flow_.insert_copy(privatizer.getInitRegion(), {original, copy});
  }
  if (!privatizer.getCopyRegion().empty()) {
    flow_.insert_copy(privatizer.getCopyRegion(), {original, copy});
  }
  inside.replaceAllUsesWith(copy);
  privates_.push_back({privatizer, copy});
}

void DataSharing::start_reductions(ValueRange originals, ValueRange insides, StringRef clause) {
  for (auto [index, original] : enumerate(originals)) {
    auto declaration = declaration_of<omp::DeclareReductionOp>(construct_, clause + "_syms", index);
    Reduction reduction = {declaration, !declaration.getAllocRegion().empty(), original};
    mlir::Region& start = reduction.declaration.getInitializerRegion();
    if (reduction.is_by_reference) {
      const Value storage = flow_.insert_copy(reduction.declaration.getAllocRegion(), {});
      reduction.copy = flow_.insert_copy(start, {original, storage});
    } else {
      const Type type = reduction.declaration.getType();
      reduction.copy = flow_.local(type);
      flow_.store(flow_.insert_copy(start, flow_.load(type, original)), reduction.copy);
    }
    Value(insides[index]).replaceAllUsesWith(reduction.copy);
    reductions_.push_back(reduction);
  }
}

void DataSharing::combine(Flow& flow, const Reduction& reduction, Value into, Value from) {
  omp::DeclareReductionOp declaration = reduction.declaration;
  mlir::Region& combiner = declaration.getReductionRegion();
  if (reduction.is_by_reference) {
    flow.insert_copy(combiner, {into, from});
    return;
  }
  const Type type = declaration.getType();
  flow.store(flow.insert_copy(combiner, {flow.load(type, into), flow.load(type, from)}), into);
}

void DataSharing::combine_all(ArrayRef<Reduction> reductions) {
  for (const Reduction& reduction : reductions) {
    combine(flow_, reduction, reduction.original, reduction.copy);
  }
}

// gantry-link reads the items' types and their combiner from such a function, as from clang's: it
// has a local for each item, lists those, and combines that list into another. Nothing calls it.
Value DataSharing::describe_items(ArrayRef<Reduction> reductions) {
  const Type pointer = flow_.pointer_type();
  return flow_.define_function(".items", pointer, [&](Flow& flow, ValueRange own) {
    const Value combiner =
        flow.define_function(".combine", {pointer, pointer}, [&](Flow& inside, ValueRange lists) {
          for (auto [index, reduction] : enumerate(reductions)) {
            const auto at = static_cast<int64_t>(index);
            combine(inside, reduction, inside.load(pointer, lists[0], at),
                    inside.load(pointer, lists[1], at));
          }
        });
    const Value list = flow.local_words(map_to_vector(reductions, [&](Reduction reduction) {
      return flow.local(reduction.declaration.getType());
    }));
    flow.call(combiner.getDefiningOp<LLVM::AddressOfOp>().getGlobalName(), nullptr, {own[0], list});
  });
}

// The call gives 1 to the thread that has the total. Where the items are not described, it gives 1
// to each thread in turn.
void DataSharing::reduce_on_gpu(ArrayRef<Reduction> reductions) {
  if (reductions.empty()) {
    return;
  }
  const Value list =
      flow_.local_words(map_to_vector(reductions, [](const Reduction& each) { return each.copy; }));
  const Value items =
      reductions.front().is_by_reference ? flow_.null() : describe_items(reductions);
  const Value none = flow_.null();
  const Value has_total =
      isa<omp::TeamsOp>(construct_)
          ? flow_.call("__kmpc_nvptx_teams_reduce_nowait_v2", flow_.getI32Type(),
                       {none, none, flow_.int32(0), flow_.word(0), list, items, none, none, none,
                        none, none})
          : flow_.call("__kmpc_nvptx_parallel_reduce_nowait_v2", flow_.getI32Type(),
                       {none, flow_.word(0), list, items, none});
  flow_.when(flow_.equal(has_total, flow_.int32(1)), [&] { combine_all(reductions); });
}

void DataSharing::finish() {
  SmallVector<Reduction> atomic;
  SmallVector<Reduction> by_value;
  SmallVector<Reduction> by_reference;
  for (const Reduction& each : reductions_) {
    (each.declaration->hasAttr(kAtomicCombiner) ? atomic
     : each.is_by_reference                     ? by_reference
                                                : by_value)
        .push_back(each);
  }
  if (reductions_.empty() || isa<omp::SimdOp>(construct_)) {
    combine_all(reductions_);
  } else if (!flow_.is_for_gpu() || isa<omp::TaskOp, omp::TaskloopOp>(construct_)) {
    flow_.exclusively("gantry_reduction", [&] { combine_all(reductions_); });
  } else {
    combine_all(atomic);
    reduce_on_gpu(by_value);
    reduce_on_gpu(by_reference);
  }
  for (Reduction& each : reductions_) {
    if (mlir::Region& end = each.declaration.getCleanupRegion(); !end.empty()) {
      flow_.insert_copy(end, each.is_by_reference
                                 ? each.copy
                                 : flow_.load(each.declaration.getType(), each.copy));
    }
  }
  for (Private& each : privates_) {
    if (!each.privatizer.getDeallocRegion().empty()) {
      flow_.insert_copy(each.privatizer.getDeallocRegion(), each.copy);
    }
  }
  if (stack_) {
    flow_.make<LLVM::StackRestoreOp>(stack_);
  }
}

}  // namespace gantry::flang
