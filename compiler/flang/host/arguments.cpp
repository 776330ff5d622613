#include "compiler/flang/host/arguments.h"

#include <flang/Optimizer/Builder/MutableBox.h>

#include "compiler/flang/host/scalars.h"
#include "compiler/flang/host/uses.h"
#include "compiler/marks/fortran.h"

namespace gantry::flang {
namespace {

// Intel's GPUs take the fewest: 2 KiB.
constexpr size_t kMostParameters = 250;

bool is_scalar_number(Type address) {
  return fir::isa_trivial(fir::unwrapRefType(address));
}

// Flang's own temporaries have no name. They hold bounds and lengths.
bool is_temporary(omp::MapInfoOp item) {
  return item.getName().value_or("").empty();
}

// Flang takes a string for a scalar, and gives no map type to a C pointer or a declared variable.
int64_t corrected_flags(omp::MapInfoOp item) {
  const int64_t flags = flags_of(item);
  const bool is_long_string = flags == (kMapImplicit | kMapTo) &&
                              item.getMapCaptureType() == omp::VariableCaptureKind::ByRef &&
                              fir::isa_char(item.getVarType());
  return flags == kMapImplicit || is_long_string ? kMapImplicit | kMapTo | kMapFrom : flags;
}

bool is_string_with_default_for_scalars(omp::MapInfoOp item) {
  const int64_t flags = corrected_flags(item);
  return fir::isa_char(item.getVarType()) &&
         fir::isa_char(fir::unwrapRefType(variable_of(item).getType())) &&
         (flags == (kMapImplicit | kMapTo) || flags == (kMapImplicit | kMapFrom));
}

int64_t bytes_of_value(FirCode& code, Type type) {
  if (isa<fir::BoxCharType>(type)) {
    return 2 * kWordBytes;
  }
  const auto size = fir::getTypeSizeAndAlignment(code.location, type, mlir::DataLayout(code.module),
                                                 fir::getKindMapping(code.module));
  return size ? static_cast<int64_t>(size->first) : kWordBytes;
}

}  // namespace

bool is_firstprivate(omp::MapInfoOp item) {
  const bool is_copy = item.getMapCaptureType() == omp::VariableCaptureKind::ByCopy ||
                       flags_of(item) == (kMapImplicit | kMapTo);
  return is_copy && is_scalar_number(item.getVarPtr().getType());
}

Value KernelArguments::pass_word(Value word) {
  places_.push_back(list_.add(word, word, host_.word(0), kMapLiteral));
  return kernel_.front().addArgument(device_.getI64Type(), device_.location);
}

Value KernelArguments::pass_item(size_t place) {
  places_.push_back(place);
  return kernel_.front().addArgument(device_.pointer_type(), device_.location);
}

Value KernelArguments::pass_by_value(Value variable, Value inside) {
  const Value address = host_.as_word(variable);
  const int64_t bytes = bytes_of_value(host_, fir::unwrapRefType(variable.getType()));
  const Value source = host_.select(host_.is_zero(address), host_.zeros("gantry.no_value", 4),
                                    host_.as_pointer(variable));
  const Value copy = device_.as_pointer(device_.local(fir::unwrapRefType(inside.getType())));
  const Type piece = host_.getIntegerType(std::min(bytes, kWordBytes) * CHAR_BIT);
  for (int64_t i = 0; i * kWordBytes < bytes; ++i) {
    const Value word = pass_word(host_.resize(host_.load(piece, source, i), host_.getI64Type()));
    device_.store(device_.resize(word, piece), copy, i);
  }
  return device_.convert(is_optional(inside) ? device_.select(device_.is_zero(pass_word(address)),
                                                              device_.null(), copy)
                                             : copy,
                         inside.getType());
}

// Another file may say `declare target` of its module's scalar, which is then not firstprivate.
Value KernelArguments::pass_unless_declared(Value original, Value inside) {
  const bool is_read = is_only_read(inside);
  const Value copy = pass_scalar(original, inside);
  fir::GlobalOp global = global_behind(original);
  if (!global || global.isInitialized()) {
    return copy;
  }
  const Value chosen = device_.convert(
      device_.call(
          marks::kDeclaredOr, device_.pointer_type(),
          {device_.as_pointer(copy_definition(device_, original)), device_.as_pointer(copy)}),
      copy.getType());
  if (!is_read) {
    return chosen;
  }
  // Threads can each be given the value of a local whose address goes nowhere.
  const Value value = device_.local(fir::unwrapRefType(copy.getType()));
  device_.make<fir::StoreOp>(device_.make<fir::LoadOp>(chosen), value);
  return value;
}

Value KernelArguments::rebuild(const Variable& variable, Value address, Value inside) {
  const Type type = inside.getType();
  if (auto string = dyn_cast<fir::BoxCharType>(type)) {
    const Value length =
        device_.divide(pass_word(variable.element_bytes), device_.word(string.getKind()));
    return device_.make<fir::EmboxCharOp>(
        type, device_.convert(address, fir::ReferenceType::get(string.getEleTy())),
        device_.convert(length, device_.getIndexType()));
  }
  if (!variable.descriptor_type) {
    return device_.convert(address, type);
  }
  fir::FirOpBuilder builder = device_.flangs_builder();
  const Value local = device_.local(variable.descriptor_type);
  device_.make<fir::StoreOp>(
      fir::factory::createUnallocatedBox(builder, device_.location, variable.descriptor_type, {}),
      local);
  const Value words = device_.as_pointer(local);
  auto pass = [&](int64_t index) {
    device_.store(pass_word(variable.descriptor_word(host_, index)), words, index);
  };
  device_.store(device_.as_pointer(address), words, kAddressWord);
  if (isa<fir::ClassType>(variable.descriptor_type) || fir::hasDynamicSize(variable.element)) {
    pass(kElementBytesWord);
  }
  llvm::for_each(llvm::seq<int64_t>(kFirstDimensionWord, variable.descriptor_words()), pass);

  const Value rebuilt = type == local.getType() ? local : device_.make<fir::LoadOp>(local);
  if (!is_optional(inside)) {
    return rebuilt;
  }
  return device_.make<mlir::arith::SelectOp>(
      device_.is_zero(pass_word(variable.descriptor_address)), device_.make<fir::AbsentOp>(type),
      rebuilt);
}

size_t KernelArguments::map(omp::MapInfoOp item, Value inside) {
  if (is_string_with_default_for_scalars(item)) {
    emitError(host_.location, "flang takes the string '")
        << item.getName().value_or("") << "' for a scalar in `defaultmap`; name it in a map clause";
  }
  const bool is_scalar =
      !isa<fir::SequenceType>(fir::unwrapPassByRefType(fir::unwrapRefType(inside.getType())));
  const auto used = is_scalar ? components_named(inside) : std::nullopt;
  return list_.add_clause_item(item, corrected_flags(item), used ? &*used : nullptr);
}

void KernelArguments::map_without_passing(omp::MapInfoOp item, Value inside) {
  map(item, inside);
}

Value KernelArguments::pass_mapped(omp::MapInfoOp item, Value inside) {
  const Value original = variable_of(item);
  const bool has_descriptor = isa<fir::BaseBoxType>(fir::unwrapRefType(original.getType()));
  if (is_temporary(item) && !has_descriptor) {
    return pass_by_value(original, inside);
  }
  if (is_firstprivate(item) && !has_descriptor) {
    return pass_unless_declared(original, inside);
  }
  const Variable variable = Variable::of(host_, original);
  const bool is_needed = (flags_of(item) & kMapImplicit) == 0 || touches_data(inside);
  return rebuild(variable, is_needed ? pass_item(map(item, inside)) : pass_word(variable.origin),
                 inside);
}

Value KernelArguments::pass_device_address(omp::MapInfoOp item, Value inside) {
  if (bitEnumContainsAny(item.getMapType(), omp::ClauseMapFlags::is_device_ptr) &&
      fir::isa_builtin_cptr_type(item.getVarType())) {
    return pass_by_value(item.getVarPtr(), inside);
  }
  const Variable variable = Variable::of(host_, variable_of(item));
  return rebuild(variable,
                 pass_item(list_.add(variable.origin, variable.origin, host_.word(0), kMapLiteral)),
                 inside);
}

Value KernelArguments::pass_private(Value variable, bool has_value, Value inside) {
  return is_scalar_number(variable.getType()) ? pass_scalar(variable, inside)
                                              : pass_in_memory(variable, has_value, inside);
}

// Each team of a GPU has its own copy of a kernel's parameters.
Value KernelArguments::pass_scalar(Value variable, Value inside) {
  const auto target = cast<omp::TargetOp>(inside.getParentRegion()->getParentOp());
  return settle_copies(target, inside) ? pass_in_memory(variable, true, inside)
                                       : pass_by_value(variable, inside);
}

Value KernelArguments::pass_in_memory(Value variable, bool has_value, Value inside) {
  Variable original = Variable::of(host_, variable);
  if (fir::isPointerType(variable.getType())) {
    return rebuild(
        original, pass_item(list_.add(original.origin, original.origin, host_.word(0), 0)), inside);
  }
  auto [low, high] = original.span(host_);
  const Value bytes =
      host_.select(host_.is_zero(original.bytes(host_)), host_.word(0), host_.subtract(high, low));
  const size_t place = list_.add(original.origin, low, bytes,
                                 has_value ? kMapPrivate | kMapTo : int64_t{kMapPrivate});
  return rebuild(original, pass_item(place), inside);
}

// The words go to the device's memory, and one parameter points to them.
void KernelArguments::gather_words() {
  Block& entry = kernel_.front();
  const mlir::OpBuilder::InsertionGuard guard(device_);
  device_.setInsertionPointToStart(&entry);
  const Value block = entry.addArgument(device_.pointer_type(), device_.location);
  SmallVector<Value> words;
  for (size_t i = places_.size(); i-- > 0;) {
    mlir::BlockArgument parameter = entry.getArgument(i + 1);
    if (parameter.getType() == device_.getI64Type()) {
      parameter.replaceAllUsesWith(device_.load(parameter.getType(), block, std::ssize(words)));
      words.push_back(list_.items[places_[i]].base);
      entry.eraseArgument(i + 1);
      places_.erase(places_.begin() + i);
    }
  }
  const Value address = host_.as_word(host_.local_words(words));
  places_.push_back(list_.add(address, address, host_.word(std::ssize(words) * kWordBytes),
                              kMapPrivate | kMapTo));
}

ArrayRef<MapItem> KernelArguments::finish() {
  if (places_.size() > kMostParameters) {
    gather_words();
  }
  for (const size_t place : places_) {
    Value& flags = list_.items[place].flags;
    flags = host_.make<LLVM::OrOp>(flags, host_.word(kMapParameter));
  }
  kernel_.setType(device_.getFunctionType(kernel_.front().getArgumentTypes(), {}));
  return list_.items;
}

}  // namespace gantry::flang
