// The reductions that combine all elements: SUM, PRODUCT, NORM2, and the logical and bitwise ones.
#include "device/fortran/library/lines.h"

namespace gantry::device::fortran {
namespace {

template <class T, class Combine>
struct Combination {
  const Descriptor& array;
  T value;
  Combine combine;

  void take(const char* element, int64_t) { value = combine(value, load<T>(array, element)); }
  void put(Descriptor& result, int64_t index) const { store(result, index, value); }
};

#define GANTRY_COMBINATION(name, start, expression)                     \
  template <class T>                                                    \
  auto name(const Descriptor& array) {                                  \
    auto combine = [](T a, T b) -> T { return expression; };            \
    return Combination<T, decltype(combine)>{array, T{start}, combine}; \
  }
// clang-format off
GANTRY_COMBINATION(sum,      0,  a + b)
GANTRY_COMBINATION(product,  1,  a * b)
GANTRY_COMBINATION(all_bits, -1, a & b)
GANTRY_COMBINATION(any_bits, 0,  a | b)
GANTRY_COMBINATION(odd_bits, 0,  a ^ b)
GANTRY_COMBINATION(all_true, 1,  a && b)
GANTRY_COMBINATION(tally,    0,  a + (b != 0))
// clang-format on

// The squares are summed at three scales, of which one neither overflows nor loses the small ones.
struct Norm {
  static constexpr double kScale = 0x1p600;

  const Descriptor& array;
  double plain = 0;
  double shrunk = 0;
  double grown = 0;

  void take(const char* element, int64_t) {
    const auto x = load<double>(array, element);
    plain += x * x;
    shrunk += (x / kScale) * (x / kScale);
    grown += (x * kScale) * (x * kScale);
  }

  double value() const {
    if (__builtin_isinf(plain)) {
      return __builtin_elementwise_sqrt(shrunk) * kScale;
    }
    return plain < 1 / kScale ? __builtin_elementwise_sqrt(grown) / kScale
                              : __builtin_elementwise_sqrt(plain);
  }

  void put(Descriptor& result, int64_t index) const {
    if (result.type == Type::kReal4) {
      store<float>(result, index, value());
    } else {
      store(result, index, value());
    }
  }
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_REDUCTION(Name, fold, Result, T)                                              \
  Result _FortranA##Name(const Descriptor& array, File, Line, int, const Descriptor* mask) { \
    return fold_all(fold<T>(array), array, mask).value;                                      \
  }

#define GANTRY_INTEGER_REDUCTIONS(Name, fold)       \
  GANTRY_REDUCTION(Name##1, fold, int8_t, int64_t)  \
  GANTRY_REDUCTION(Name##2, fold, int16_t, int64_t) \
  GANTRY_REDUCTION(Name##4, fold, int32_t, int64_t) \
  GANTRY_REDUCTION(Name##8, fold, int64_t, int64_t)

#define GANTRY_COMPLEX_REDUCTION(Name, fold, Real)                                         \
  void _FortranACpp##Name(Complex<Real>& result, const Descriptor& array, File, Line, int, \
                          const Descriptor* mask) {                                        \
    result = fold_all(fold<Complex<Real>>(array), array, mask).value;                      \
  }

#define GANTRY_ARITHMETIC(Name, fold)                                                            \
  GANTRY_INTEGER_REDUCTIONS(Name##Integer, fold)                                                 \
  GANTRY_REDUCTION(Name##Real4, fold, float, float)                                              \
  GANTRY_REDUCTION(Name##Real8, fold, double, double)                                            \
  GANTRY_COMPLEX_REDUCTION(Name##Complex4, fold, float)                                          \
  GANTRY_COMPLEX_REDUCTION(Name##Complex8, fold, double)                                         \
  void _FortranA##Name##Dim(Descriptor& result, const Descriptor& array, int dim, File, Line,    \
                            const Descriptor* mask) {                                            \
    with_number_type(array.type,                                                                 \
                     [&]<class T>(T) { fold_along(result, fold<T>(array), array, dim, mask); }); \
  }

#define GANTRY_BITWISE(Name, fold)                                                            \
  GANTRY_INTEGER_REDUCTIONS(Name, fold)                                                       \
  void _FortranA##Name##Dim(Descriptor& result, const Descriptor& array, int dim, File, Line, \
                            const Descriptor* mask) {                                         \
    fold_along(result, fold<int64_t>(array), array, dim, mask);                               \
  }

#define GANTRY_LOGICAL(Name, fold)                                                              \
  bool _FortranA##Name(const Descriptor& array, File, Line, int) {                              \
    return fold_all(fold<bool>(array), array).value;                                            \
  }                                                                                             \
  void _FortranA##Name##Dim(Descriptor& result, const Descriptor& array, int dim, File, Line) { \
    fold_along(result, fold<bool>(array), array, dim);                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

GANTRY_ARITHMETIC(Sum, sum)
GANTRY_ARITHMETIC(Product, product)
GANTRY_BITWISE(IAll, all_bits)
GANTRY_BITWISE(IAny, any_bits)
GANTRY_BITWISE(IParity, odd_bits)
GANTRY_LOGICAL(All, all_true)
GANTRY_LOGICAL(Any, any_bits)
GANTRY_LOGICAL(Parity, odd_bits)

int64_t _FortranACount(const Descriptor& array, File, Line, int) {
  return fold_all(tally<int64_t>(array), array).value;
}

void _FortranACountDim(Descriptor& result, const Descriptor& array, int dim, int, File, Line) {
  fold_along(result, tally<int64_t>(array), array, dim);
}

float _FortranANorm2_4(const Descriptor& array, File, Line, int) {
  return fold_all(Norm{array}, array).value();
}

double _FortranANorm2_8(const Descriptor& array, File, Line, int) {
  return fold_all(Norm{array}, array).value();
}

void _FortranANorm2Dim(Descriptor& result, const Descriptor& array, int dim, File, Line) {
  fold_along(result, Norm{array}, array, dim);
}

}  // extern "C"
}  // namespace gantry::device::fortran
