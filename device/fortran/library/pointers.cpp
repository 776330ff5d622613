// ASSOCIATED, and Cray's pointers. flang expands every pointer assignment itself.
#include "device/fortran/library/memory.h"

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

}  // extern "C"
}  // namespace gantry::device::fortran
