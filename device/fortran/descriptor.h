// flang's descriptor of a scalar or an array, which is CFI_cdesc_t with a few additions.
//
// It owns nothing. The host's compiler reads this file too.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace gantry::device::fortran {

struct DerivedType;

// Those that are not named here have other kinds, or are unsigned.
enum class Type : int8_t {
  kAny = -1,  // class(*), while it is not allocated
  kInteger1 = 7,
  kInteger2,
  kInteger4,
  kInteger8,
  kInteger16,
  kLogical2 = 13,
  kLogical4,
  kLogical8,
  kReal4 = 27,
  kReal8,
  kComplex4 = 34,
  kComplex8,
  kLogical1 = 39,
  kCharacter1,
  kDerived = 42,
  kCharacter2,
  kCharacter4,
};

enum class Attribute : uint8_t { kNone, kPointer, kAllocatable };

struct Dimension {
  int64_t lower_bound;
  int64_t extent;  // -1 for the last of an assumed-size array
  int64_t stride;  // in bytes
};

// A Dimension for each of `rank` follows it, and then the addendum, if it has one.
struct Descriptor {
  static constexpr int32_t kVersion = 20240719;
  static constexpr uint8_t kHasAddendum = 1;

  struct Addendum {
    const DerivedType* derived;
    int64_t length_parameter;
  };

  char* base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank;
  Type type;
  Attribute attribute;
  uint8_t flags;

  Dimension& dimension(int i) { return reinterpret_cast<Dimension*>(this + 1)[i]; }
  const Dimension& dimension(int i) const {
    return reinterpret_cast<const Dimension*>(this + 1)[i];
  }
  int64_t extent(int i) const { return dimension(i).extent; }

  bool has_addendum() const { return (flags & kHasAddendum) != 0; }
  size_t own_bytes() const {
    return sizeof *this + rank * sizeof(Dimension) + (has_addendum() ? sizeof(Addendum) : 0);
  }

  // Null for an intrinsic type.
  const DerivedType* derived() const {
    return has_addendum() ? reinterpret_cast<const Addendum&>(dimension(rank)).derived : nullptr;
  }

  void set_derived(const DerivedType* derived) {
    if (has_addendum()) {
      reinterpret_cast<Addendum&>(dimension(rank)) = {derived, 0};
    }
  }

  void take_type(const Descriptor& model) {
    type = model.type;
    element_bytes = model.element_bytes;
    set_derived(model.derived());
  }

  int64_t count() const {
    int64_t elements = 1;
    for (int i = 0; i < rank; ++i) {
      elements *= extent(i);
    }
    return elements;
  }

  // By its place in Fortran's order of elements, from zero. A scalar is the same for every index.
  char* element(int64_t index) const {
    int64_t offset = 0;
    for (int i = 0; i < rank; ++i) {
      const int64_t above = i + 1 < rank && index >= extent(i) ? index / extent(i) : 0;
      offset += (index - above * extent(i)) * dimension(i).stride;
      index = above;
    }
    return base + offset;
  }

  // In its first `leading` dimensions.
  bool is_contiguous(int leading) const {
    bool has_gaps = false;
    int64_t bytes = element_bytes;
    for (int i = 0; i < leading && i < rank; ++i) {
      has_gaps = has_gaps || (extent(i) != 1 && dimension(i).stride != bytes);
      bytes *= extent(i);
    }
    return !has_gaps || bytes == 0;
  }
  bool is_contiguous() const { return is_contiguous(rank); }

  // A dimension with no elements starts at 1.
  void set_extent(int i, int64_t extent, int64_t lower_bound = 1) {
    dimension(i).lower_bound = extent > 0 ? lower_bound : 1;
    dimension(i).extent = extent > 0 ? extent : 0;
  }

  // Leaves no gap between elements that are `step` apart, and gives the bytes of them all.
  int64_t set_strides(int64_t step) {
    for (int i = 0; i < rank; ++i) {
      dimension(i).stride = step;
      step *= extent(i);
    }
    return step;
  }
};

}  // namespace gantry::device::fortran
