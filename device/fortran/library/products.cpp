// MATMUL and DOT_PRODUCT.
#include "device/fortran/library/values.h"

namespace gantry::device::fortran {
namespace {

// The types in which the library computes, by the names that flang's routines have for them.
using Integer1 = int64_t;
using Integer2 = int64_t;
using Integer4 = int64_t;
using Integer8 = int64_t;
using Real4 = float;
using Real8 = double;
using Complex4 = Complex<float>;
using Complex8 = Complex<double>;

template <class T>
T part_of(T);
template <class Real>
Real part_of(Complex<Real>);

template <class X, class Y>
auto product_type() {
  using Part = decltype(part_of(X{}) * part_of(Y{}));
  if constexpr (kIsComplex<X> || kIsComplex<Y>) {
    return Complex<Part>{};
  } else {
    return Part{};
  }
}

// A row or a column of `array`.
struct Vector {
  const Descriptor& array;
  const char* first;
  int64_t stride;

  // `index` is along the other dimension, if there is one.
  static Vector along(const Descriptor& array, int axis, int64_t index = 0) {
    const int64_t offset = array.rank == 2 ? index * array.dimension(1 - axis).stride : 0;
    return {array, array.base + offset, array.dimension(axis).stride};
  }
};

template <class T, bool kConjugates = false>
T inner_product(const Vector& x, const Vector& y, int64_t length) {
  T total{};
  for (int64_t i = 0; i < length; ++i) {
    const T factor = load<T>(x.array, x.first + i * x.stride);
    total = total +
            (kConjugates ? conjugate(factor) : factor) * load<T>(y.array, y.first + i * y.stride);
  }
  return total;
}

template <class T>
T dot_product(const Descriptor& x, const Descriptor& y) {
  require(x.extent(0) == y.extent(0), "the vectors of DOT_PRODUCT differ in size");
  return inner_product<T, true>(Vector::along(x, 0), Vector::along(y, 0), x.extent(0));
}

// Allocates the result, whose type and rank compiled code has set.
template <class T>
void multiply(Descriptor& result, const Descriptor& x, bool transposes_x, const Descriptor& y) {
  const int axis = x.rank == 2 && !transposes_x ? 1 : 0;
  const int64_t rows = x.rank == 2 ? x.extent(1 - axis) : 1;
  const int64_t columns = y.rank == 2 ? y.extent(1) : 1;
  const int64_t length = y.extent(0);
  require(x.extent(axis) == length, "the shapes of MATMUL's arguments do not fit");
  result.set_extent(0, x.rank == 2 ? rows : columns);
  if (result.rank == 2) {
    result.set_extent(1, columns);
  }
  allocate_elements(result);
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row) {
      store(result, column * rows + row,
            inner_product<T>(Vector::along(x, axis, row), Vector::along(y, 0, column), length));
    }
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_MATMUL(X, Y, T)                                                                   \
  void _FortranAMatmul##X##Y(Descriptor& result, const Descriptor& x, const Descriptor& y, File, \
                             Line) {                                                             \
    multiply<T>(result, x, false, y);                                                            \
  }                                                                                              \
  void _FortranAMatmulTranspose##X##Y(Descriptor& result, const Descriptor& x,                   \
                                      const Descriptor& y, File, Line) {                         \
    multiply<T>(result, x, true, y);                                                             \
  }
#define GANTRY_NUMERIC_PAIR(X, Y) GANTRY_MATMUL(X, Y, decltype((product_type<X, Y>())))
#define GANTRY_LOGICAL_PAIR(X, Y) GANTRY_MATMUL(X, Y, bool)

#define GANTRY_DOT_PRODUCT(Kind, Result, T)                                                \
  Result _FortranADotProduct##Kind(const Descriptor& x, const Descriptor& y, File, Line) { \
    return dot_product<T>(x, y);                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

#include "device/interface/fortran_pairs.def"

GANTRY_DOT_PRODUCT(Integer1, int8_t, int64_t)
GANTRY_DOT_PRODUCT(Integer2, int16_t, int64_t)
GANTRY_DOT_PRODUCT(Integer4, int32_t, int64_t)
GANTRY_DOT_PRODUCT(Integer8, int64_t, int64_t)
GANTRY_DOT_PRODUCT(Real4, float, float)
GANTRY_DOT_PRODUCT(Real8, double, double)
GANTRY_DOT_PRODUCT(Logical, bool, bool)

void _FortranACppDotProductComplex4(Complex4& result, const Descriptor& x, const Descriptor& y,
                                    File, Line) {
  result = dot_product<Complex4>(x, y);
}

void _FortranACppDotProductComplex8(Complex8& result, const Descriptor& x, const Descriptor& y,
                                    File, Line) {
  result = dot_product<Complex8>(x, y);
}

}  // extern "C"
}  // namespace gantry::device::fortran
