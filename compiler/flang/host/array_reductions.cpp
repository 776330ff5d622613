#include "compiler/flang/host/array_reductions.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {
namespace {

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
    mlir::IRMapping copies;
    for (auto [parameter, source] : zip_equal(region.getArguments(), sources)) {
      copies.map(parameter, fir::LoadOp::create(builder, code_.location, element(source)));
    }
    for (Operation& each : region.front().without_terminator()) {
      builder.clone(each, copies);
    }
    fir::StoreOp::create(builder, code_.location,
                         copies.lookup(region.front().getTerminator()->getOperand(0)),
                         element(array));
  }

  omp::DeclareReductionOp scalar_;
  fir::BaseBoxType type_;
  FirCode code_;
};

void extend_clause(Operation* construct, ValueRange variables, const llvm::Twine& clause) {
  if (variables.empty()) {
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
  for (auto construct : all<omp::BlockArgOpenMPOpInterface>(module)) {
    extend_clause(construct, construct.getReductionVars(), "reduction");
    extend_clause(construct, construct.getInReductionVars(), "in_reduction");
    extend_clause(construct, construct.getTaskReductionVars(), "task_reduction");
  }
}

}  // namespace gantry::flang
