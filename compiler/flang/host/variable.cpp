#include "compiler/flang/host/variable.h"

#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <mlir/IR/IRMapping.h>

namespace gantry::flang {
namespace {

constexpr int64_t kMostDescriptorWords = descriptor_words(15);

void read_descriptor(FirCode& code, Variable& variable, fir::BaseBoxType type, Value address) {
  if (type.isAssumedRank()) {
    emitError(code.location,
              "a device construct cannot have a variable of assumed rank; put it in `select rank`");
  }
  variable.descriptor_type = type;
  variable.descriptor_address = address;
  variable.descriptor =
      code.select(code.is_zero(address), code.zeros("gantry.no_descriptor", kMostDescriptorWords),
                  code.as_pointer(address));
  variable.element = fir::getFortranElementType(type);
  variable.is_contiguous = isa<fir::HeapType>(type.getEleTy()) || fir::getBoxRank(type) == 0;
  variable.address = variable.descriptor_word(code, kAddressWord);
  variable.element_bytes = variable.descriptor_word(code, kElementBytesWord);
  for (int64_t i = 0; i < fir::getBoxRank(type); ++i) {
    const int64_t first = descriptor_words(i);
    variable.dimensions.push_back(
        {variable.descriptor_word(code, first + 1), variable.descriptor_word(code, first + 2)});
  }
}

// A descriptor that is a value has no address until it is stored.
Value store_descriptor(FirCode& code, Value descriptor) {
  const Value copy = code.local(descriptor.getType());
  const Value is_present = code.make<fir::IsPresentOp>(code.getI1Type(), descriptor);
  code.when(is_present, [&] { code.make<fir::StoreOp>(descriptor, copy); });
  return code.select(is_present, code.as_word(copy), code.word(0));
}

void read_plain_variable(FirCode& code, Variable& variable, Value value) {
  fir::FirOpBuilder builder = code.flangs_builder();
  auto declaration = value.getDefiningOp<hlfir::DeclareOp>();
  const hlfir::Entity entity(declaration ? declaration.getBase() : value);
  variable.element = entity.getFortranElementType();
  variable.address = code.as_word(isa<fir::BoxCharType>(value.getType())
                                      ? hlfir::genVariableRawAddress(code.location, builder, entity)
                                      : value);
  if (auto string = dyn_cast<fir::CharacterType>(variable.element)) {
    const Value length = code.as_word(hlfir::genCharLength(code.location, builder, entity));
    variable.element_bytes = code.multiply(length, code.word(string.getFKind()));
  } else {
    variable.element_bytes = code.size_of(variable.element);
  }
  if (!entity.isArray()) {
    return;
  }
  auto shape = declaration ? declaration.getShape() : Value();
  Value stride = variable.element_bytes;
  shape = shape ? shape : hlfir::genShape(code.location, builder, entity);
  for (const Value extent : hlfir::getExplicitExtentsFromShape(shape, builder)) {
    variable.is_assumed_size = extent.getDefiningOp<fir::AssumedSizeExtentOp>() != nullptr;
    variable.dimensions.push_back(
        {variable.is_assumed_size ? code.word(0) : code.as_word(extent), stride});
    stride = code.multiply(stride, variable.dimensions.back().extent);
  }
}

// `address` stands for that of `value`, unless it is null.
Variable read(FirCode& code, Value value, Value address) {
  Variable variable;
  if (auto type = dyn_cast<fir::BaseBoxType>(value.getType())) {
    read_descriptor(code, variable, type, store_descriptor(code, value));
  } else if (auto held = dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(value.getType()))) {
    read_descriptor(code, variable, held, address ? address : code.as_word(value));
  } else {
    read_plain_variable(code, variable, value);
    variable.address = address ? address : variable.address;
  }
  variable.origin = variable.address;
  variable.element_bytes =
      code.select(code.is_zero(variable.address), code.word(0), variable.element_bytes);
  return variable;
}

}  // namespace

Variable Variable::of(FirCode& code, Value value) {
  return read(code, value, nullptr);
}

Variable Variable::component(FirCode& code, StringRef name) const {
  auto record = cast<fir::RecordType>(element);
  const fir::IntOrValue index =
      code.getI32IntegerAttr(static_cast<int32_t>(record.getFieldIndex(name)));
  const Value part = code.make<fir::CoordinateOp>(
      fir::ReferenceType::get(record.getType(name)),
      code.convert(address, fir::ReferenceType::get(record)), ArrayRef(index));
  return read(code, part, code.select(code.is_zero(address), address, code.as_word(part)));
}

Value Variable::bytes(FirCode& code) const {
  Value product = element_bytes;
  for (const Dimension& dimension : dimensions) {
    product = code.multiply(product, dimension.extent);
  }
  return product;
}

std::pair<Value, Value> Variable::span(FirCode& code) const {
  Value low = address;
  Value high = code.add(address, element_bytes);
  for (const Dimension& dimension : dimensions) {
    const Value steps = code.max(code.subtract(dimension.extent, code.word(1)), code.word(0));
    const Value reach = code.multiply(steps, dimension.stride);
    low = code.add(low, code.min(reach, code.word(0)));
    high = code.add(high, code.max(reach, code.word(0)));
  }
  return {low, high};
}

Value Variable::descriptor_word(FirCode& code, int64_t index) const {
  return code.load(code.getI64Type(), descriptor, index);
}

Value variable_of(omp::MapInfoOp item) {
  auto address = item.getVarPtr().getDefiningOp<fir::BoxAddrOp>();
  return address ? address.getVal() : item.getVarPtr();
}

fir::GlobalOp global_behind(Value value) {
  Operation* source = value.getDefiningOp();
  if (auto address = dyn_cast_or_null<fir::AddrOfOp>(source)) {
    return source->getParentOfType<ModuleOp>().lookupSymbol<fir::GlobalOp>(address.getSymbol());
  }
  const bool is_part =
      isa_and_present<hlfir::DeclareOp, fir::ConvertOp>(source) ||
      (isa_and_present<fir::CoordinateOp>(source) &&
       isa<fir::SequenceType>(fir::unwrapRefType(source->getOperand(0).getType())));
  return is_part ? global_behind(source->getOperand(0)) : nullptr;
}

Value copy_definition(FirCode& code, Value value) {
  Operation* source = value.getDefiningOp();
  if (auto declaration = dyn_cast<hlfir::DeclareOp>(source)) {
    return copy_definition(code, declaration.getMemref());
  }
  mlir::IRMapping copies;
  for (const Value operand : source->getOperands()) {
    copies.map(operand, copy_definition(code, operand));
  }
  return code.clone(*source, copies)->getResult(0);
}

}  // namespace gantry::flang
