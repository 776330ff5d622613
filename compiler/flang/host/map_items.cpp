#include "compiler/flang/host/map_items.h"

#include "compiler/client/fortran_construct.h"
#include "compiler/flang/host/declared_variables.h"
#include "compiler/flang/host/mappers.h"
#include "compiler/flang/host/steps.h"

namespace gantry::flang {
namespace {

using Clause = omp::ClauseMapFlags;

bool any_component(StringRef /*name*/) {
  return true;
}

SmallVector<int64_t> path_of(omp::MapInfoOp parent, size_t member) {
  return map_to_vector(cast<mlir::ArrayAttr>(parent.getMembersIndexAttr()[member]),
                       [](mlir::Attribute step) { return cast<mlir::IntegerAttr>(step).getInt(); });
}

// Whether the way to the member leads through no pointer or allocatable.
bool lies_in_parent(Type parent, ArrayRef<int64_t> path) {
  for (const int64_t step : path.drop_back()) {
    parent = fir::unwrapSequenceType(cast<fir::RecordType>(parent).getType(step));
    if (isa<fir::BaseBoxType>(parent)) {
      return false;
    }
  }
  return true;
}

std::pair<Value, Value> descriptor_span(FirCode& code, const Variable& variable) {
  constexpr int64_t kWordsAboutType = 2;
  const int64_t words = variable.descriptor_words() +
                        (fir::boxHasAddendum(variable.descriptor_type) ? kWordsAboutType : 0);
  return {variable.descriptor_address,
          code.add(variable.descriptor_address, code.word(words * kWordBytes))};
}

bool lists_component(omp::MapInfoOp parent, Type type, StringRef name) {
  return llvm::any_of(llvm::seq(parent.getMembers().size()), [&](size_t member) {
    return path_of(parent, member).front() == cast<fir::RecordType>(type).getFieldIndex(name);
  });
}

}  // namespace

int64_t flags_of(omp::MapInfoOp item) {
  constexpr std::pair<Clause, MapFlag> kFlags[] = {
      {Clause::to, kMapTo},           {Clause::from, kMapFrom},
      {Clause::always, kMapAlways},   {Clause::del, kMapDelete},
      {Clause::close, kMapClose},     {Clause::implicit, kMapImplicit},
      {Clause::present, kMapPresent}, {Clause::ompx_hold, kMapHold}};
  int64_t flags = 0;
  for (auto [clause, flag] : kFlags) {
    flags |= bitEnumContainsAny(item.getMapType(), clause) ? flag : int64_t{0};
  }
  return flags;
}

// A mapper's item moves only in the directions that the construct asks for too.
Value MapItems::effective(int64_t flags) {
  if (!outer_flags_) {
    return code_.word(flags);
  }
  constexpr int64_t kDirections = kMapTo | kMapFrom;
  const Value shared = code_.word((flags & kDirections) | kMapImplicit);
  return code_.make<LLVM::OrOp>(code_.make<LLVM::AndOp>(outer_flags_, shared),
                                code_.word(flags & ~kDirections));
}

Value MapItems::name_word(StringRef name) {
  if (name.empty()) {
    return code_.word(0);
  }
  const mlir::FileLineColLoc place = place_of(code_.location);
  return code_.text(llvm::formatv(";{0};{1};{2};{3};;", name, place.getFilename().getValue(),
                                  place.getLine(), place.getColumn()));
}

size_t MapItems::add(Value base, Value begin, Value bytes, int64_t flags, StringRef name) {
  items.push_back({base, begin, bytes, code_.word(flags), name_word(name), code_.word(0)});
  return items.size() - 1;
}

size_t MapItems::add_storage(const Variable& variable, Value flags, StringRef name, FuncOp mapper) {
  if (!variable.is_contiguous) {
    for (const Variable::Dimension& dimension : reverse(variable.dimensions)) {
      add(code_.word(0), dimension.stride, dimension.extent, compiler::kMapDimension);
    }
  }
  // What does not exist need not be present.
  const Value demands = code_.make<LLVM::AndOp>(flags, code_.word(~kMapPresent));
  items.push_back({variable.origin, variable.address,
                   variable.is_contiguous ? variable.bytes(code_) : variable.element_bytes,
                   code_.select(code_.is_zero(variable.origin), demands, flags), name_word(name),
                   mapper ? code_.address_of(mapper) : code_.word(0)});
  return items.size() - 1;
}

Variable MapItems::section_of(omp::MapInfoOp item) {
  Variable variable = Variable::of(code_, variable_of(item));
  // Flang also gives bounds to a whole variable, and wrong ones if that is of assumed size. An item
  // with no map type is one on the way to a component, and has that one's name.
  const bool is_section =
      item.getName().value_or("").ends_with(")") || item.getMapType() == Clause::none;
  if (!is_section || item.getBounds().size() != variable.dimensions.size()) {
    return variable;
  }
  variable.is_contiguous = false;
  for (auto [index, dimension] : enumerate(variable.dimensions)) {
    auto bounds = item.getBounds()[index].getDefiningOp<omp::MapBoundsOp>();
    const Value first = code_.as_word(bounds.getLowerBound());
    const Value step = step_of(code_, item, index);
    variable.address = code_.add(variable.address, code_.multiply(first, dimension.stride));
    dimension = {code_.trip_count(first, code_.as_word(bounds.getUpperBound()), step),
                 code_.multiply(dimension.stride, step)};
  }
  return variable;
}

void MapItems::attach(const Variable& variable, StringRef name, int64_t flags) {
  if (variable.descriptor_type && variable.descriptor_type.isPointerOrAllocatable()) {
    add(variable.descriptor_address, variable.address,
        code_.word(variable.descriptor_words() * kWordBytes),
        flags | kMapAttach | compiler::kMapDescriptor, name);
  }
}

// A device finds such a variable by a pointer, which has to follow the mapping.
void MapItems::attach_link(omp::MapInfoOp item, const Variable& variable) {
  const Value pointer = link_pointer_of(code_, global_behind(variable_of(item)));
  if (!pointer) {
    return;
  }
  Value target = variable.address;
  if (variable.descriptor_type) {
    target = variable.descriptor_address;
    const Value bytes = code_.subtract(descriptor_span(code_, variable).second, target);
    const Value is_plain = code_.is_zero(pointer);
    add(target, code_.select(is_plain, pointer, target), code_.select(is_plain, pointer, bytes),
        flags_of(item) & (kMapDelete | kMapHold));
  }
  add(pointer, target, code_.word(kWordBytes), kMapAttach | compiler::kMapDescriptor);
}

void MapItems::add_components(const Variable& whole, Value flags, StringRef name,
                              function_ref<bool(StringRef)> is_wanted) {
  for (const auto& [field, type] : cast<fir::RecordType>(whole.element).getTypeList()) {
    FuncOp mapper = mapper_for_type(code_.module, fir::getFortranElementType(type));
    const bool is_record = isa<fir::RecordType>(type);
    if (!is_wanted(field) || !(isa<fir::BaseBoxType>(type) || is_record || mapper)) {
      continue;
    }
    Variable part = whole.component(code_, field);
    const std::string part_name = name.empty() ? field : name.str() + "%" + field;
    if (fir::isAllocatableType(type)) {
      add_storage(part, flags, part_name);
    }
    attach(part, part_name, fir::isPointerType(type) ? kMapImplicit : int64_t{0});
    if (mapper && !fir::isPointerType(type)) {
      // An extension of the declared type is longer, but is still one element.
      if (part.dimensions.empty()) {
        part.element_bytes = code_.min(part.element_bytes, code_.size_of(part.element));
      }
      add_storage(part, flags, part_name, mapper);
    } else if (is_record) {
      add_components(part, flags, part_name, any_component);
    }
  }
}

size_t MapItems::add_variable(const Variable& variable, Value flags, StringRef name,
                              FuncOp users_mapper, function_ref<bool(StringRef)> is_wanted) {
  constexpr int64_t kModifiers = kMapAlways | kMapDelete | kMapHold | kMapImplicit;
  const Value own_flags =
      users_mapper ? code_.make<LLVM::AndOp>(flags, code_.word(~(kMapTo | kMapFrom))) : flags;
  const size_t place = add_storage(variable, own_flags, name);
  attach(variable, name);
  if (users_mapper) {
    add_storage(variable, flags, name, users_mapper);
  } else if (!isa<fir::RecordType>(variable.element)) {
    return place;
  } else if (variable.dimensions.empty()) {
    const Value handed_down = code_.word(kMapTo | kMapFrom | kModifiers);
    add_components(variable, code_.make<LLVM::AndOp>(flags, handed_down), name, is_wanted);
  } else if (FuncOp mapper = mapper_for_type(code_.module, variable.element)) {
    add_storage(variable, flags, name, mapper);
  }
  return place;
}

// The components that lie in the variable itself must keep their distances, so one item covers them
// all. A region also gets those that it names though no clause does.
size_t MapItems::add_some_components(omp::MapInfoOp item, const Variable& whole, Components used) {
  Value low;
  Value high;
  bool has_data = is_for_region_;
  auto cover = [&](const Variable& part) {
    const bool is_pointer = part.descriptor_type && part.descriptor_type.isPointerOrAllocatable();
    auto [first, last] = is_pointer ? descriptor_span(code_, part) : part.span(code_);
    low = low ? code_.min(low, first) : first;
    high = high ? code_.max(high, last) : last;
    has_data |= !is_pointer;
  };
  for (auto [index, member] : enumerate(item.getMembers())) {
    if (lies_in_parent(whole.element, path_of(item, index))) {
      cover(section_of(member.getDefiningOp<omp::MapInfoOp>()));
    }
  }
  for (const auto& [field, type] : cast<fir::RecordType>(whole.element).getTypeList()) {
    if (used == nullptr || !used->contains(field) || lists_component(item, whole.element, field)) {
      continue;
    }
    const Variable part = whole.component(code_, field);
    const std::string name = item.getName().value_or("").str() + "%" + field;
    cover(part);
    if (fir::isPointerType(type)) {
      attach(part, name);
    } else {
      add_variable(part, code_.word(kMapTo | kMapFrom | kMapImplicit), name, {}, any_component);
    }
  }
  attach(whole, item.getName().value_or(""));
  return has_data ? add(whole.origin, low, code_.subtract(high, low),
                        kMapImplicit | (flags_of(item) & kMapHold), item.getName().value_or(""))
                  : 0;
}

size_t MapItems::add_clause_item(omp::MapInfoOp item, int64_t flags, Components used) {
  const Variable variable = section_of(item);
  const StringRef name = item.getName().value_or("");
  attach_link(item, variable);
  size_t place = 0;
  if (item.getPartialMap()) {
    place = add_some_components(item, variable, used);
  } else {
    place = add_variable(variable, effective(flags), name, users_mapper_of(item), [&](auto field) {
      return (used == nullptr || (flags & kMapImplicit) == 0 || used->contains(field)) &&
             !lists_component(item, variable.element, field);
    });
  }
  for (const Value each : item.getMembers()) {
    auto member = each.getDefiningOp<omp::MapInfoOp>();
    const Variable part = section_of(member);
    const Value member_flags = effective(flags_of(member));
    if (member.getMapType() == Clause::none) {
      add_storage(part, code_.word(kMapImplicit), name);
      attach(part, name);
    } else {
      add_variable(part, member_flags, member.getName().value_or(""), users_mapper_of(member),
                   any_component);
    }
  }
  return place;
}

}  // namespace gantry::flang
