// The reductions that choose one element: MAXVAL, MINVAL, MAXLOC, MINLOC and FINDLOC.
#include "device/fortran/library/lines.h"
#include "device/fortran/library/text.h"

namespace gantry::device::fortran {
namespace {

struct Choice {
  const char* element = nullptr;
  int64_t place = -1;

  void put(Descriptor& result, int64_t index) const { store(result, index, place + 1); }
};

enum Direction : int { kMin = -1, kMax = 1 };

// An integer that is ordered as a real is. The kind is known only at run time, so comparing the
// reals themselves would need double precision in every program, and some GPUs have none.
struct Rank {
  int64_t value;
  bool is_nan;

  Rank(const Descriptor& array, const char* element) {
    const bool is_single = array.type == Type::kReal4;
    require(is_single || array.type == Type::kReal8, kUnknownKind);
    int64_t bits = 0;
    if (is_single) {
      bits = __builtin_bit_cast(int32_t, *reinterpret_cast<const float*>(element));
    } else {
      bits = __builtin_bit_cast(int64_t, *reinterpret_cast<const double*>(element));
    }
    const int64_t magnitude = bits & (is_single ? INT32_MAX : INT64_MAX);
    is_nan = magnitude > (is_single ? __builtin_bit_cast(int32_t, __builtin_inff())
                                    : __builtin_bit_cast(int64_t, __builtin_inf()));
    value = bits < 0 ? -magnitude : magnitude;
  }
};

struct Extreme : Choice {
  const Descriptor& array;
  Direction direction;
  bool takes_last;

  Extreme(const Descriptor& searched, Direction wanted, bool back = false)
      : array(searched), direction(wanted), takes_last(back) {}

  // Positive if the element is better than the choice so far. Any number is better than a NaN.
  [[gnu::noinline]] int merit(const char* other) const {
    auto order = [&](auto a, auto b) { return a == b ? 0 : (a < b ? -1 : 1) * direction; };
    if (character_bytes(array.type) != 0) {
      return Text::at(array, other).compare(Text::at(array, element)) * direction;
    }
    if (is_integer(array.type)) {
      return order(load<int64_t>(array, other), load<int64_t>(array, element));
    }
    const Rank a(array, other);
    const Rank b(array, element);
    return a.is_nan || b.is_nan ? b.is_nan - a.is_nan : order(a.value, b.value);
  }

  void take(const char* other, int64_t its_place) {
    if (element == nullptr || merit(other) >= (takes_last ? 0 : 1)) {
      element = other;
      place = its_place;
    }
  }
};

struct ExtremeValue {
  Extreme search;

  ExtremeValue(const Descriptor& array, Direction direction) : search(array, direction) {}

  void take(const char* element, int64_t place) { search.take(element, place); }

  // With no element, the result is the worst value of its type.
  void put_at(char* result) const {
    const Descriptor& array = search.array;
    const Direction direction = search.direction;
    const int64_t bytes = array.element_bytes;
    if (search.element != nullptr) {
      copy_bytes(result, search.element, bytes);
    } else if (const int width = character_bytes(array.type); width != 0) {
      fill_with_character(result, bytes, width, direction == kMax ? 0 : UINT32_MAX);
    } else if (array.type == Type::kReal4) {
      *reinterpret_cast<float*>(result) = -direction * __FLT_MAX__;
    } else if (array.type == Type::kReal8) {
      *reinterpret_cast<double*>(result) = -direction * __DBL_MAX__;
    } else {
      require(is_integer(array.type), kUnknownKind);
      const int64_t largest = INT64_MAX >> (64 - 8 * bytes);
      store_integer(result, bytes, direction == kMax ? ~largest : largest);
    }
  }

  void put(Descriptor& result, int64_t index) const { put_at(result.element(index)); }
};

struct Match : Choice {
  const Descriptor& array;
  const Descriptor& wanted;
  bool takes_last;

  template <class T>
  bool is_equal_as(const char* other) const {
    return load<T>(array, other) == load<T>(wanted, wanted.base);
  }

  [[gnu::noinline]] bool matches(const char* other) const {
    auto is_double = [](Type type) { return type == Type::kReal8 || type == Type::kComplex8; };
    if (character_bytes(array.type) != 0) {
      return Text::at(array, other).compare(Text::at(wanted, wanted.base)) == 0;
    }
    if (is_logical(array.type)) {
      return is_equal_as<bool>(other);
    }
    if (is_integer(array.type) && is_integer(wanted.type)) {
      return is_equal_as<int64_t>(other);
    }
    return is_double(array.type) || is_double(wanted.type) ? is_equal_as<Complex<double>>(other)
                                                           : is_equal_as<Complex<float>>(other);
  }

  void take(const char* other, int64_t its_place) {
    if ((place < 0 || takes_last) && matches(other)) {
      place = its_place;
    }
  }
};

// The subscripts, from 1, or all zeros if there is no such element.
template <class Search>
[[gnu::noinline]] void locate(Descriptor& result, Search search, const Descriptor& array,
                              const Descriptor* mask) {
  int64_t place = fold_all(search, array, mask).place;
  result.set_extent(0, array.rank);
  allocate_elements(result);
  for (int i = 0; i < array.rank; ++i) {
    store(result, i, place < 0 ? 0 : place % array.extent(i) + 1);
    place = place < 0 ? place : place / array.extent(i);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_LOCATION(Which, Kind)                                                             \
  void _FortranA##Which##loc##Kind(Descriptor& result, const Descriptor& array, int, File, Line, \
                                   const Descriptor* mask, bool back) {                          \
    locate(result, Extreme(array, k##Which, back), array, mask);                                 \
  }

#define GANTRY_NUMERIC_EXTREME(Which, Kind, T)                                                     \
  GANTRY_LOCATION(Which, Kind)                                                                     \
  T _FortranA##Which##val##Kind(const Descriptor& array, File, Line, int,                          \
                                const Descriptor* mask) {                                          \
    union {                                                                                        \
      T value;                                                                                     \
      int64_t widest;                                                                              \
    } result;                                                                                      \
    fold_all(ExtremeValue(array, k##Which), array, mask).put_at(reinterpret_cast<char*>(&result)); \
    return result.value;                                                                           \
  }

#define GANTRY_EXTREMES(Which)                                                                    \
  GANTRY_NUMERIC_EXTREME(Which, Integer1, int8_t)                                                 \
  GANTRY_NUMERIC_EXTREME(Which, Integer2, int16_t)                                                \
  GANTRY_NUMERIC_EXTREME(Which, Integer4, int32_t)                                                \
  GANTRY_NUMERIC_EXTREME(Which, Integer8, int64_t)                                                \
  GANTRY_NUMERIC_EXTREME(Which, Real4, float)                                                     \
  GANTRY_NUMERIC_EXTREME(Which, Real8, double)                                                    \
  GANTRY_LOCATION(Which, Character)                                                               \
  void _FortranA##Which##valCharacter(Descriptor& result, const Descriptor& array, File, Line,    \
                                      const Descriptor* mask) {                                   \
    result.take_type(array);                                                                      \
    allocate_elements(result);                                                                    \
    fold_all(ExtremeValue(array, k##Which), array, mask).put(result, 0);                          \
  }                                                                                               \
  void _FortranA##Which##valDim(Descriptor& result, const Descriptor& array, int dim, File, Line, \
                                const Descriptor* mask) {                                         \
    result.take_type(array);                                                                      \
    fold_along(result, ExtremeValue(array, k##Which), array, dim, mask);                          \
  }                                                                                               \
  void _FortranA##Which##locDim(Descriptor& result, const Descriptor& array, int, int dim, File,  \
                                Line, const Descriptor* mask, bool back) {                        \
    fold_along(result, Extreme(array, k##Which, back), array, dim, mask);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_EXTREMES(Max)
GANTRY_EXTREMES(Min)

void _FortranAFindloc(Descriptor& result, const Descriptor& array, const Descriptor& value, int,
                      File, Line, const Descriptor* mask, bool back) {
  locate(result, Match{{}, array, value, back}, array, mask);
}

void _FortranAFindlocDim(Descriptor& result, const Descriptor& array, const Descriptor& value, int,
                         int dim, File, Line, const Descriptor* mask, bool back) {
  fold_along(result, Match{{}, array, value, back}, array, dim, mask);
}

}  // extern "C"
}  // namespace gantry::device::fortran
