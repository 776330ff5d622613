// An array as lines along one dimension, and the skeleton of every reduction.
//
// Any thread may call anything here.
#pragma once

#include "device/fortran/library/values.h"

namespace gantry::device::fortran {

inline int axis_of(int dim, int rank) {
  require(dim >= 1 && dim <= rank, "DIM is not a dimension of the array");
  return dim - 1;
}

struct Lines {
  int64_t count = 1;
  int64_t length = 1;
  int64_t step = 1;  // from an element's index to that of the next in its line

  // One line of all its elements.
  explicit Lines(const Descriptor& array) : length(array.count()) {}

  Lines(const Descriptor& array, int axis) : length(array.extent(axis)) {
    for (int i = 0; i < array.rank; ++i) {
      count *= i != axis ? array.extent(i) : 1;
      step *= i < axis ? array.extent(i) : 1;
    }
  }

  // The index of the line's first element.
  int64_t start(int64_t line) const { return line % step + line / step * step * length; }
};

// A Fold has `take(element, place)`, which is given the elements that the mask selects, in order,
// and `put(result, index)`.
template <class Fold>
Fold fold_line(Fold fold, const Descriptor& array, const Descriptor* mask, const Lines& lines,
               int64_t line) {
  require(mask == nullptr || mask->rank == 0 || mask->count() == array.count(),
          "MASK differs in shape from the array");
  int64_t index = lines.start(line);
  for (int64_t place = 0; place < lines.length; ++place, index += lines.step) {
    if (is_selected(mask, index)) {
      fold.take(array.element(index), place);
    }
  }
  return fold;
}

template <class Fold>
Fold fold_all(Fold fold, const Descriptor& array, const Descriptor* mask = nullptr) {
  return fold_line(fold, array, mask, Lines(array), 0);
}

// Allocates the result, whose type and rank compiled code has set.
template <class Fold>
[[gnu::noinline]] void fold_along(Descriptor& result, Fold fold, const Descriptor& array, int dim,
                                  const Descriptor* mask = nullptr) {
  const int axis = axis_of(dim, array.rank);
  for (int i = 0; i < result.rank; ++i) {
    result.set_extent(i, array.extent(i < axis ? i : i + 1));
  }
  allocate_elements(result);
  const Lines lines(array, axis);
  for (int64_t line = 0; line < lines.count; ++line) {
    fold_line(fold, array, mask, lines, line).put(result, line);
  }
}

}  // namespace gantry::device::fortran
