#include "compiler/flang/host/data_constructs.h"

#include "compiler/flang/host/construct.h"
#include "compiler/flang/host/steps.h"

namespace gantry::flang {
namespace {

using Kind = Construct::Kind;

void add_clauses(MapItems& list, ValueRange clauses) {
  for (const Value each : clauses) {
    if (auto item = each.getDefiningOp<omp::MapInfoOp>(); !is_step(item)) {
      list.add_clause_item(item, flags_of(item));
    }
  }
}

template <class Op>
void lower_standalone(ModuleOp module, Kind kind) {
  for (Op op : all<Op>(module)) {
    FirCode code(op);
    MapItems list(code, false);
    add_clauses(list, op.getMapVars());
    Construct(kind, op).call(code, list.items);
    op.erase();
  }
}

// What stands for the variable inside the construct, where its data has the given address.
Value with_address(FirCode& code, const Variable& variable, Type type, Value address) {
  if (!variable.descriptor_type) {
    return code.convert(address, type);
  }
  const Value copy = code.local(variable.descriptor_type);
  const Value is_present = code.is_not_zero(variable.descriptor_address);
  code.when(is_present, [&] {
    const Value original = code.convert(variable.descriptor, copy.getType());
    code.make<fir::StoreOp>(code.make<fir::LoadOp>(original), copy);
    code.store(address, code.as_pointer(copy), kAddressWord);
  });
  const Value inside = type == copy.getType() ? copy : code.make<fir::LoadOp>(copy);
  return code.make<mlir::arith::SelectOp>(is_present, inside, code.make<fir::AbsentOp>(type));
}

void lower_data_region(omp::TargetDataOp op) {
  FirCode code(op);
  MapItems list(code, false);
  add_clauses(list, op.getMapVars());

  struct Translated {
    Value inside;
    Variable variable;
    size_t place;
    bool is_c_pointer;
  };
  SmallVector<Translated, 0> translated;
  auto translate = [&](ValueRange clauses, ValueRange arguments, bool are_c_pointers) {
    for (auto [each, inside] : zip_equal(clauses, arguments)) {
      auto item = each.template getDefiningOp<omp::MapInfoOp>();
      if (!item.getMembers().empty()) {
        item.emitError(
            "a component cannot be given a device address; name a pointer to it instead");
      }
      Variable variable = list.section_of(item);
      if (are_c_pointers) {
        variable.origin = code.load(code.getI64Type(), code.as_pointer(variable.address));
        variable.address = variable.origin;
      }
      const size_t place = list.add(variable.origin, variable.address, code.word(0), kMapReturn,
                                    item.getName().value_or(""));
      translated.push_back({inside, variable, place, are_c_pointers});
    }
  };
  auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*op);
  translate(op.getUseDeviceAddrVars(), arguments.getUseDeviceAddrBlockArgs(), false);
  translate(op.getUseDevicePtrVars(), arguments.getUseDevicePtrBlockArgs(), true);

  Construct construct(Kind::kBeginData, op);
  const Value record = construct.call(code, list.items);
  for (Translated& each : translated) {
    const Value address =
        code.load(code.getI64Type(), construct.columns, static_cast<int64_t>(each.place));
    each.inside.replaceAllUsesWith(
        with_address(code, each.variable, each.inside.getType(),
                     each.is_c_pointer ? code.local_words(address) : address));
  }
  code.setInsertionPointAfter(op);
  end_data_region(code, record);
  dissolve(op);
}

void erase_map_clauses(ModuleOp module) {
  const SmallVector<Operation*> operations = all(module);
  for (Operation* op : llvm::reverse(operations)) {
    if (isa<omp::DeclareMapperInfoOp, omp::MapInfoOp, omp::MapBoundsOp>(op)) {
      op->erase();
    }
  }
  for (auto mapper : to_vector(module.getOps<omp::DeclareMapperOp>())) {
    mapper.erase();
  }
}

}  // namespace

void lower_data_constructs(ModuleOp module) {
  lower_standalone<omp::TargetEnterDataOp>(module, Kind::kEnterData);
  lower_standalone<omp::TargetExitDataOp>(module, Kind::kExitData);
  lower_standalone<omp::TargetUpdateOp>(module, Kind::kUpdate);
  llvm::for_each(all<omp::TargetDataOp>(module), lower_data_region);
  erase_map_clauses(module);
}

}  // namespace gantry::flang
