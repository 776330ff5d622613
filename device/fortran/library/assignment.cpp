// Intrinsic assignment, and the copies that make an argument contiguous.
#include "device/fortran/library/assignment.h"

#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

// What an allocatable takes from the value, besides its shape.
enum class Takes { kNothing, kLength, kType };

struct Span {
  uintptr_t start;
  uintptr_t end;

  explicit Span(const Descriptor& array)
      : start(reinterpret_cast<uintptr_t>(array.base)), end(start + array.element_bytes) {
    for (int i = 0; i < array.rank; ++i) {
      const int64_t reach = (array.extent(i) - 1) * array.dimension(i).stride;
      start += reach < 0 ? reach : 0;
      end += reach < 0 ? 0 : reach;
    }
  }

  bool overlaps(const Span& other) const { return start < other.end && other.start < end; }
};

bool conforms(const Descriptor& to, const Descriptor& from) {
  for (int i = 0; i < from.rank; ++i) {
    if (to.extent(i) != from.extent(i)) {
      return false;
    }
  }
  return true;
}

void copy_elements(const Descriptor& to, const Descriptor& from) {
  for (int64_t i = 0, count = to.count(); i < count; ++i) {
    put_element(to, to.element(i), from.element(i), from.element_bytes);
  }
}

// Allocatables in the value may belong to the variable, so the new elements are made first.
[[gnu::noinline]] void reallocate(Descriptor& to, const Descriptor& from, Takes takes,
                                  bool holds_values) {
  require(to.base != nullptr || to.rank == from.rank,
          "a scalar is assigned to an array that is not allocated");
  const Objects old = {to.base, holds_values && to.base != nullptr ? to.count() : 0,
                       holds_values ? to.derived() : nullptr};
  if (takes == Takes::kType) {
    to.take_type(from);
  } else if (takes == Takes::kLength) {
    to.element_bytes = from.element_bytes;
  }
  for (int i = 0; i < from.rank; ++i) {
    to.set_extent(i, from.extent(i), from.dimension(i).lower_bound);
  }
  allocate_elements(to);
  construct(to, from);
  free_components(old);
  free(old.base);
}

// The value goes by way of the heap. It may lie in a component that is about to be freed.
[[gnu::noinline]] void assign_through_copy(const Descriptor& to, const Descriptor& from,
                                           const DerivedType* type) {
  const int64_t each = from.element_bytes;
  const bool is_scalar = from.rank == 0;
  char* values = packed_copy(from);
  for (int64_t i = 0, count = from.count(); i < count && type != nullptr; ++i) {
    duplicate_components({values + i * each, 1, type});
  }
  for (int64_t i = 0, count = to.count(); i < count; ++i) {
    const Objects element = {to.element(i), 1, type};
    free_components(element);
    put_element(to, element.base, values + (is_scalar ? 0 : i * each), each);
    if (is_scalar && i + 1 < count) {
      duplicate_components(element);
    }
  }
  free(values);
}

bool must_reallocate(const Descriptor& to, const Descriptor& from, Takes takes) {
  if (to.attribute != Attribute::kAllocatable) {
    return false;
  }
  return to.base == nullptr || !conforms(to, from) ||
         (takes != Takes::kNothing && to.element_bytes != from.element_bytes) ||
         (takes == Takes::kType && (to.type != from.type || to.derived() != from.derived()));
}

void assign(Descriptor& to, const Descriptor& from, Takes takes) {
  const DerivedType* type = (takes == Takes::kType ? from : to).derived();
  require(type == nullptr || type->has_no_defined_assignment,
          "a kernel on a GPU cannot assign a type whose component has a defined assignment");
  if (to.base != nullptr) {
    require_no_finalizer(to.derived());
  }
  if (must_reallocate(to, from, takes)) {
    reallocate(to, from, takes, true);
    return;
  }
  require(conforms(to, from), "the two sides of an assignment differ in shape");
  if (to.count() == 0) {
    return;
  }
  if (owns_memory(type) || Span(to).overlaps(Span(from))) {
    assign_through_copy(to, from, type);
  } else {
    copy_elements(to, from);
  }
}

}  // namespace

[[gnu::noinline]] void construct(const Descriptor& to, const Descriptor& from) {
  copy_elements(to, from);
  for (int64_t i = 0, count = to.count(); i < count && owns_memory(to.derived()); ++i) {
    duplicate_components({to.element(i), 1, to.derived()});
  }
}

extern "C" {

void _FortranAAssign(Descriptor& to, const Descriptor& from, File, Line) {
  assign(to, from, character_bytes(to.type) != 0 ? Takes::kLength : Takes::kNothing);
}

void _FortranAAssignExplicitLengthCharacter(Descriptor& to, const Descriptor& from, File, Line) {
  assign(to, from, Takes::kNothing);
}

void _FortranAAssignPolymorphic(Descriptor& to, const Descriptor& from, File, Line) {
  assign(to, from, Takes::kType);
}

void _FortranAAssignTemporary(Descriptor& to, const Descriptor& from, File, Line) {
  if (must_reallocate(to, from, Takes::kType)) {
    reallocate(to, from, Takes::kType, false);
  } else {
    construct(to, from);
  }
}

void _FortranAShallowCopyDirect(const Descriptor& to, const Descriptor& from, File, Line) {
  copy_elements(to, from);
}

// The copy's descriptor holds nothing yet. Its elements share the variable's allocatable
// components.
void _FortranACopyInAssign(Descriptor& copy, const Descriptor& variable, File, Line) {
  copy_bytes(&copy, &variable, variable.own_bytes());
  copy.attribute = Attribute::kAllocatable;
  copy.set_strides(copy.element_bytes);
  copy.base = packed_copy(variable);
}

void _FortranACopyOutAssign(const Descriptor* variable, Descriptor& copy, File, Line) {
  if (variable != nullptr) {
    copy_elements(*variable, copy);
  }
  free(copy.base);
  copy.base = nullptr;
}

}  // extern "C"
}  // namespace gantry::device::fortran
