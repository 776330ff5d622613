#include "compiler/flang/host/array_reductions.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/flang/host/uses.h"
#include "compiler/flang/host/variable.h"

namespace gantry::flang {
namespace {

// It may also be true of values that are the same, if their type is not simple.
Value may_differ(FirCode& code, Value a, Value b) {
  namespace arith = mlir::arith;
  const Type type = a.getType();
  if (fir::isa_real(type)) {
    return code.make<arith::CmpFOp>(arith::CmpFPredicate::UNE, a, b);
  }
  if (fir::isa_complex(type)) {
    return code.make<fir::CmpcOp>(arith::CmpFPredicate::UNE, a, b);
  }
  if (isa<fir::LogicalType, mlir::IntegerType>(type)) {
    const Type number = isa<fir::LogicalType>(type) ? code.getI1Type() : type;
    return code.make<arith::CmpIOp>(arith::CmpIPredicate::ne, code.convert(a, number),
                                    code.convert(b, number));
  }
  auto record = dyn_cast<fir::RecordType>(type);
  Value any = code.make<arith::ConstantIntOp>(record ? 0 : 1, 1);
  for (auto [index, part] :
       enumerate(record ? record.getTypeList() : fir::RecordType::TypeList())) {
    const mlir::ArrayAttr path = code.getI32ArrayAttr(static_cast<int32_t>(index));
    any = code.make<arith::OrIOp>(
        any, may_differ(code, code.make<fir::ExtractValueOp>(part.second, a, path),
                        code.make<fir::ExtractValueOp>(part.second, b, path)));
  }
  return any;
}

// Flang reduces a whole array where the clause names a section, and the device may have only that
// section. So the combiner passes over the elements that still have their first value.
//
// Its innermost loop ends with: load an element of each side, combine them, and store.
void skip_untouched(omp::DeclareReductionOp reduction, function_ref<Value(FirCode&)> first_value) {
  for (auto loop : all<fir::DoLoopOp>(reduction)) {
    const SmallVector<fir::LoadOp> loads(loop.getOps<fir::LoadOp>());
    if (!reduction.getReductionRegion().isAncestor(loop->getParentRegion()) || loads.size() < 2) {
      continue;
    }
    loads[0]->moveAfter(loads[1]);
    FirCode code(loads[0]);
    auto guard = code.make<fir::IfOp>(may_differ(code, loads[1]->getResult(0), first_value(code)),
                                      /*withElseRegion=*/false);
    while (guard->getNextNode() != loop.getBody()->getTerminator()) {
      guard->getNextNode()->moveBefore(guard.getThenRegion().front().getTerminator());
    }
  }
}

// Gives what the region yields.
Value copy_region(mlir::OpBuilder& builder, mlir::Region& region, ValueRange arguments) {
  mlir::IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (Operation& each : region.front().without_terminator()) {
    builder.clone(each, copies);
  }
  return copies.lookup(region.front().getTerminator()->getOperand(0));
}

// Flang stores the argument in a variable, which is `omp_orig`.
bool starts_from_original(omp::DeclareReductionOp scalar) {
  return any_of(scalar.getInitializerMoldArg().getUsers(), [](Operation* user) {
    auto store = dyn_cast<fir::StoreOp>(user);
    return !store || real_uses(store.getMemref()).size() > 1;
  });
}

class ArrayReduction {
 public:
  ArrayReduction(omp::DeclareReductionOp scalar, fir::BaseBoxType type)
      : scalar_(scalar), type_(type), code_(scalar) {}

  omp::DeclareReductionOp declare() {
    const Type address = fir::ReferenceType::get(type_);
    auto made = code_.make<omp::DeclareReductionOp>(
        unused_name(code_.module, scalar_.getSymName() + ".array"), address,
        mlir::TypeAttr::get(fir::unwrapPassByRefType(type_)));
    auto begin = [&](mlir::Region& region, size_t parameters) {
      return code_
          .createBlock(&region, {}, SmallVector<Type>(parameters, address),
                       SmallVector<mlir::Location>(parameters, code_.location))
          ->getArguments();
    };
    code_.createBlock(&made.getAllocRegion());
    code_.make<omp::YieldOp>(code_.make<fir::AllocaOp>(type_).getResult());

    const auto starting = begin(made.getInitializerRegion(), 2);
    const Value original = code_.make<fir::LoadOp>(starting[0]);
    const Value copy = allocate_like(original);
    code_.make<fir::StoreOp>(copy, starting[1]);
    set_each_element(copy, scalar_.getInitializerRegion(), original);
    code_.make<omp::YieldOp>(starting[1]);

    const auto sides = begin(made.getReductionRegion(), 2);
    const Value left = code_.make<fir::LoadOp>(sides[0]);
    set_each_element(left, scalar_.getReductionRegion(), {left, code_.make<fir::LoadOp>(sides[1])});
    code_.make<omp::YieldOp>(sides[0]);

    const Value ending = begin(made.getCleanupRegion(), 1).front();
    const Value data = code_.make<fir::BoxAddrOp>(code_.make<fir::LoadOp>(ending));
    code_.make<fir::FreeMemOp>(
        code_.convert(data, fir::HeapType::get(fir::unwrapPassByRefType(type_))));
    code_.make<omp::YieldOp>();

    if (!starts_from_original(scalar_)) {
      skip_untouched(made, [&](FirCode& code) {
        return copy_region(code, scalar_.getInitializerRegion(),
                           code.make<fir::UndefOp>(scalar_.getType()).getResult());
      });
    }
    return made;
  }

 private:
  Value allocate_like(Value original) {
    fir::FirOpBuilder builder = code_.flangs_builder();
    SmallVector<Value> lower_bounds;
    SmallVector<Value> extents;
    fir::factory::genDimInfoFromBox(builder, code_.location, original, &lower_bounds, &extents,
                                    nullptr);
    Value count = builder.createIntegerConstant(code_.location, code_.getIndexType(), 1);
    for (const Value extent : extents) {
      count = code_.make<mlir::arith::MulIOp>(count, extent);
    }
    const Type row =
        fir::SequenceType::get({fir::SequenceType::getUnknownExtent()}, scalar_.getType());
    const Value data = code_.make<fir::AllocMemOp>(row, ValueRange(), count);
    const Value shape =
        extents.empty() ? Value() : builder.genShape(code_.location, lower_bounds, extents);
    return code_.make<fir::EmboxOp>(type_, code_.convert(data, type_.getBaseAddressType()), shape);
  }

  // To what the region yields for the elements of `sources` at the same place.
  void set_each_element(Value array, mlir::Region& region, ValueRange sources) {
    const mlir::OpBuilder::InsertionGuard guard(code_);
    fir::FirOpBuilder builder = code_.flangs_builder();
    hlfir::LoopNest nest;
    if (fir::getBoxRank(type_) > 0) {
      nest = hlfir::genLoopNest(code_.location, builder,
                                hlfir::genShape(code_.location, builder, hlfir::Entity(array)));
      builder.setInsertionPointToStart(nest.body);
    }
    auto element = [&](Value whole) -> Value {
      return nest.body != nullptr ? hlfir::getElementAt(code_.location, builder,
                                                        hlfir::Entity(whole), nest.oneBasedIndices)
                                  : Value(fir::BoxAddrOp::create(builder, code_.location, whole));
    };
    const SmallVector<Value> arguments = map_to_vector(sources, [&](Value source) -> Value {
      return fir::LoadOp::create(builder, code_.location, element(source));
    });
    const Value result = copy_region(builder, region, arguments);
    fir::StoreOp::create(builder, code_.location, result, element(array));
  }

  omp::DeclareReductionOp scalar_;
  fir::BaseBoxType type_;
  FirCode code_;
};

void extend_clause(Operation* construct, ValueRange variables, const llvm::Twine& clause) {
  // A `section` has the variables of its `sections`.
  if (variables.empty() || isa<omp::SectionOp>(construct)) {
    return;
  }
  const std::string attribute = (clause + "_syms").str();
  SmallVector<mlir::Attribute> names(
      construct->getAttrOfType<mlir::ArrayAttr>(attribute).getValue());
  SmallVector<bool> by_reference;
  for (auto [variable, name] : zip_equal(variables, names)) {
    auto declaration = mlir::SymbolTable::lookupNearestSymbolFrom<omp::DeclareReductionOp>(
        construct, cast<mlir::SymbolRefAttr>(name));
    auto type = dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(variable.getType()));
    if (type && declaration.getAllocRegion().empty()) {
      declaration = ArrayReduction(declaration, type).declare();
      name = mlir::SymbolRefAttr::get(declaration);
    }
    by_reference.push_back(!declaration.getAllocRegion().empty());
  }
  mlir::Builder builder(construct);
  construct->setAttr(attribute, builder.getArrayAttr(names));
  construct->setAttr((clause + "_byref").str(), builder.getDenseBoolArrayAttr(by_reference));
}

}  // namespace

void extend_reductions_to_arrays(ModuleOp module) {
  // Those of the intrinsic operators, which assign a constant to the whole copy.
  for (auto reduction : module.getOps<omp::DeclareReductionOp>()) {
    const SmallVector<hlfir::AssignOp> assignments = all<hlfir::AssignOp>(reduction);
    if (fir::isBoxAddress(reduction.getType()) && assignments.size() == 1) {
      skip_untouched(reduction, [&](FirCode& code) {
        return copy_definition(code, assignments.front()->getOperand(0));
      });
    }
  }
  for (auto construct : all<omp::BlockArgOpenMPOpInterface>(module)) {
    extend_clause(construct, construct.getReductionVars(), "reduction");
    extend_clause(construct, construct.getInReductionVars(), "in_reduction");
    extend_clause(construct, construct.getTaskReductionVars(), "task_reduction");
  }
}

}  // namespace gantry::flang
