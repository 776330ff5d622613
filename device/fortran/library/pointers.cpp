// ASSOCIATED, and the pointer assignments that flang leaves to the library: the polymorphic ones.
#include "device/fortran/library/values.h"

namespace gantry::device::fortran {

extern "C" {

bool _FortranAPointerIsAssociatedWith(const Descriptor& pointer, const Descriptor* target) {
  if (target == nullptr) {
    return pointer.base != nullptr;
  }
  if (pointer.base == nullptr || pointer.base != target->base || pointer.rank != target->rank ||
      (target->element_bytes == 0 && target->type != Type::kDerived)) {
    return false;
  }
  for (int i = 0; i < pointer.rank; ++i) {
    const Dimension& own = pointer.dimension(i);
    if (own.extent == 0 || own.extent != target->extent(i) ||
        (own.extent > 1 && own.stride != target->dimension(i).stride)) {
      return false;
    }
  }
  return pointer.element_bytes == target->element_bytes || pointer.type == Type::kDerived;
}

void _FortranAPointerAssociateScalar(Descriptor& pointer, char* target) {
  pointer.base = target;
}

void _FortranAPointerAssociate(Descriptor& pointer, const Descriptor& target) {
  pointer.base = target.base;
  pointer.take_type(target);
  for (int i = 0; i < pointer.rank; ++i) {
    pointer.dimension(i) = target.dimension(i);
  }
}

void _FortranAPointerAssociateLowerBounds(Descriptor& pointer, const Descriptor& target,
                                          const Descriptor& lower_bounds) {
  _FortranAPointerAssociate(pointer, target);
  for (int i = 0; i < pointer.rank; ++i) {
    pointer.set_extent(i, pointer.extent(i), integer_at(lower_bounds, i));
  }
}

// `bounds` has the lower and the upper one of each dimension. The pointer keeps its type.
void _FortranAPointerAssociateRemappingMonomorphic(Descriptor& pointer, const Descriptor& target,
                                                   const Descriptor& bounds, File, Line) {
  const int64_t step = target.rank != 0 ? target.dimension(0).stride : target.element_bytes;
  const int64_t available = target.count();
  pointer.base = target.base;
  if (character_bytes(target.type) != 0) {
    pointer.element_bytes = target.element_bytes;
  }
  for (int i = 0; i < pointer.rank; ++i) {
    const int64_t lower = integer_at(bounds, 2 * i);
    pointer.set_extent(i, integer_at(bounds, 2 * i + 1) - lower + 1, lower);
  }
  pointer.set_strides(step);
  require(pointer.count() <= available, "a pointer is given more elements than its target has");
}

void _FortranAPointerAssociateRemapping(Descriptor& pointer, const Descriptor& target,
                                        const Descriptor& bounds, File file, Line line) {
  pointer.take_type(target);
  _FortranAPointerAssociateRemappingMonomorphic(pointer, target, bounds, file, line);
}

}  // extern "C"
}  // namespace gantry::device::fortran
