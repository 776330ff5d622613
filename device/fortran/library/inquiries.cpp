// The shape of an array whose rank, or whose DIM, is not known until run time.
#include "device/fortran/library/derived_types.h"
#include "device/fortran/library/lines.h"

namespace gantry::device::fortran {
namespace {

int64_t lower_bound(const Dimension& dimension) {
  return dimension.extent != 0 ? dimension.lower_bound : 1;
}

template <class Ask>
void ask_each_dimension(char* answers, const Descriptor& array, int kind, Ask ask) {
  for (int i = 0; i < array.rank; ++i) {
    store_integer(answers + i * kind, kind, ask(array.dimension(i)));
  }
}

}  // namespace

extern "C" {

int64_t _FortranASize(const Descriptor& array, File, Line) {
  return array.count();
}

int64_t _FortranASizeDim(const Descriptor& array, int dim, File, Line) {
  return array.extent(axis_of(dim, array.rank));
}

int64_t _FortranALboundDim(const Descriptor& array, int dim, File, Line) {
  return lower_bound(array.dimension(axis_of(dim, array.rank)));
}

void _FortranALbound(char* result, const Descriptor& array, int kind, File, Line) {
  ask_each_dimension(result, array, kind, [](const Dimension& each) { return lower_bound(each); });
}

void _FortranAUbound(char* result, const Descriptor& array, int kind, File, Line) {
  ask_each_dimension(result, array, kind,
                     [](const Dimension& each) { return lower_bound(each) + each.extent - 1; });
}

void _FortranAShape(char* result, const Descriptor& array, int kind, File, Line) {
  ask_each_dimension(result, array, kind, [](const Dimension& each) { return each.extent; });
}

bool _FortranAIsContiguous(const Descriptor& array) {
  return array.is_contiguous();
}

bool _FortranAIsContiguousUpTo(const Descriptor& array, int dim) {
  return array.is_contiguous(dim);
}

bool _FortranAIsAssumedSize(const Descriptor& array) {
  return array.rank != 0 && array.extent(array.rank - 1) == -1;
}

// For an argument of assumed rank. The last says whether its bounds stay, or start at 1 or at 0.
void _FortranACopyAndUpdateDescriptor(Descriptor& to, const Descriptor& from,
                                      const DerivedType* new_type, Attribute attribute,
                                      int new_bounds) {
  copy_bytes(&to, &from, from.own_bytes());
  to.attribute = attribute;
  if (new_type != nullptr) {
    to.flags |= Descriptor::kHasAddendum;
    to.type = Type::kDerived;
    to.element_bytes = new_type->bytes;
    to.set_derived(new_type);
  }
  for (int i = 0; i < to.rank && new_bounds != 0; ++i) {
    to.dimension(i).lower_bound = new_bounds == 1 ? 1 : 0;
  }
}

}  // extern "C"
}  // namespace gantry::device::fortran
