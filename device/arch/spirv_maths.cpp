// C's maths library for SPIR-V, where clang supplies none. The driver has OpenCL's, which is
// nearly the same. A program may define its own.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of parameters.
#define GANTRY_FORWARD(name, builtin, Result, parameters, arguments) \
  Result __spirv_ocl_##builtin parameters;                           \
  extern "C" [[gnu::weak]] Result name parameters {                  \
    return __spirv_ocl_##builtin arguments;                          \
  }

#define GANTRY_UNARY(name)                            \
  GANTRY_FORWARD(name, name, double, (double x), (x)) \
  GANTRY_FORWARD(name##f, name, float, (float x), (x))

#define GANTRY_BINARY(name)                                        \
  GANTRY_FORWARD(name, name, double, (double x, double y), (x, y)) \
  GANTRY_FORWARD(name##f, name, float, (float x, float y), (x, y))
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_UNARY(acos)
GANTRY_UNARY(acosh)
GANTRY_UNARY(asin)
GANTRY_UNARY(asinh)
GANTRY_UNARY(atan)
GANTRY_UNARY(atanh)
GANTRY_UNARY(cbrt)
GANTRY_UNARY(ceil)
GANTRY_UNARY(cos)
GANTRY_UNARY(cosh)
GANTRY_UNARY(erf)
GANTRY_UNARY(erfc)
GANTRY_UNARY(exp)
GANTRY_UNARY(exp10)
GANTRY_UNARY(exp2)
GANTRY_UNARY(expm1)
GANTRY_UNARY(fabs)
GANTRY_UNARY(floor)
GANTRY_UNARY(lgamma)
GANTRY_UNARY(log)
GANTRY_UNARY(log10)
GANTRY_UNARY(log1p)
GANTRY_UNARY(log2)
GANTRY_UNARY(logb)
GANTRY_UNARY(rint)
GANTRY_UNARY(round)
GANTRY_UNARY(sin)
GANTRY_UNARY(sinh)
GANTRY_UNARY(sqrt)
GANTRY_UNARY(tan)
GANTRY_UNARY(tanh)
GANTRY_UNARY(tgamma)
GANTRY_UNARY(trunc)

GANTRY_BINARY(atan2)
GANTRY_BINARY(copysign)
GANTRY_BINARY(fdim)
GANTRY_BINARY(fmax)
GANTRY_BINARY(fmin)
GANTRY_BINARY(fmod)
GANTRY_BINARY(hypot)
GANTRY_BINARY(nextafter)
GANTRY_BINARY(pow)
GANTRY_BINARY(remainder)

GANTRY_FORWARD(ilogb, ilogb, int, (double x), (x))
GANTRY_FORWARD(ilogbf, ilogb, int, (float x), (x))
GANTRY_FORWARD(ldexp, ldexp, double, (double x, int n), (x, n))
GANTRY_FORWARD(ldexpf, ldexp, float, (float x, int n), (x, n))
GANTRY_FORWARD(scalbn, ldexp, double, (double x, int n), (x, n))
GANTRY_FORWARD(scalbnf, ldexp, float, (float x, int n), (x, n))
GANTRY_FORWARD(remquo, remquo, double, (double x, double y, int* quotient), (x, y, quotient))
GANTRY_FORWARD(remquof, remquo, float, (float x, float y, int* quotient), (x, y, quotient))

namespace gantry::device {
namespace {

template <class T>
T split_exponent(T x, int* exponent) {
  *exponent = x == 0 || !__builtin_isfinite(x) ? 0 : __spirv_ocl_ilogb(x) + 1;
  return __spirv_ocl_ldexp(x, -*exponent);
}

int as_exponent(long n) {
  constexpr long kPastEveryRange = 1 << 16;
  return __builtin_elementwise_max(-kPastEveryRange, __builtin_elementwise_min(n, kPastEveryRange));
}

template <class T>
struct Complex {
  T real;
  T imaginary;
};

// An infinite operand as a unit in its direction.
template <class T>
T direction(T part) {
  return __spirv_ocl_copysign(__builtin_isinf(part) ? T{1} : T{0}, part);
}

template <class T>
bool is_infinite(Complex<T> z) {
  return __builtin_isinf(z.real) || __builtin_isinf(z.imaginary);
}

template <class T>
Complex<T> product(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// Compiled code comes here only when the plain formula gave NaN twice.
template <class T>
Complex<T> multiply(Complex<T> a, Complex<T> b) {
  if (!is_infinite(a) && !is_infinite(b)) {
    return product(a, b);
  }
  auto finite = [](Complex<T> z) -> Complex<T> {
    if (is_infinite(z)) {
      return {direction(z.real), direction(z.imaginary)};
    }
    return {__builtin_isnan(z.real) ? 0 : z.real, __builtin_isnan(z.imaginary) ? 0 : z.imaginary};
  };
  Complex<T> unit = product(finite(a), finite(b));
  return {unit.real * T{__builtin_inff()}, unit.imaginary * T{__builtin_inff()}};
}

// Scaling the divisor by a power of two keeps its squared length in range.
template <class T>
Complex<T> divide(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imaginary == 0) {
    return {a.real / b.real, a.imaginary / b.real};
  }
  if (is_infinite(b) && !is_infinite(a)) {
    Complex<T> unit = product(a, {direction(b.real), -direction(b.imaginary)});
    return {unit.real * 0, unit.imaginary * 0};
  }
  int scale = 0;
  split_exponent(__spirv_ocl_fmax(__spirv_ocl_fabs(b.real), __spirv_ocl_fabs(b.imaginary)), &scale);
  b = {__spirv_ocl_ldexp(b.real, -scale), -__spirv_ocl_ldexp(b.imaginary, -scale)};
  Complex<T> top = multiply(a, b);
  T bottom = b.real * b.real + b.imaginary * b.imaginary;
  return {__spirv_ocl_ldexp(top.real / bottom, -scale),
          __spirv_ocl_ldexp(top.imaginary / bottom, -scale)};
}

template <class T>
Complex<T> exponential(Complex<T> z) {
  T length = __spirv_ocl_exp(z.real);
  return {length * __spirv_ocl_cos(z.imaginary), length * __spirv_ocl_sin(z.imaginary)};
}

template <class T>
Complex<T> logarithm(Complex<T> z) {
  return {__spirv_ocl_log(__spirv_ocl_hypot(z.real, z.imaginary)),
          __spirv_ocl_atan2(z.imaginary, z.real)};
}

// The larger part comes first, so that nothing cancels.
template <class T>
Complex<T> square_root(Complex<T> z) {
  T length = __spirv_ocl_hypot(z.real, z.imaginary);
  T larger = __spirv_ocl_sqrt(length / 2 + __spirv_ocl_fabs(z.real) / 2);
  T smaller = larger == 0 ? 0 : __spirv_ocl_fabs(z.imaginary) / (2 * larger);
  return {z.real >= 0 ? larger : smaller,
          __spirv_ocl_copysign(z.real >= 0 ? smaller : larger, z.imaginary)};
}

template <class T>
auto to_c(Complex<T> z) {
  return __builtin_complex(z.real, z.imaginary);
}

template <class C>
auto from_c(C z) {
  return Complex<__typeof__(__real__ z)>{__real__ z, __imag__ z};
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names.
#define GANTRY_FOR_PRECISION(T, suffix, mode)                   \
  [[gnu::weak]] T frexp##suffix(T x, int* exponent) {           \
    return split_exponent(x, exponent);                         \
  }                                                             \
  [[gnu::weak]] T scalbln##suffix(T x, long n) {                \
    return __spirv_ocl_ldexp(x, as_exponent(n));                \
  }                                                             \
  [[gnu::weak]] void sincos##suffix(T x, T* sine, T* cosine) {  \
    *sine = __spirv_ocl_sin(x);                                 \
    *cosine = __spirv_ocl_cos(x);                               \
  }                                                             \
  [[gnu::weak]] _Complex T __mul##mode##3(T a, T b, T c, T d) { \
    return to_c(multiply<T>({a, b}, {c, d}));                   \
  }                                                             \
  [[gnu::weak]] _Complex T __div##mode##3(T a, T b, T c, T d) { \
    return to_c(divide<T>({a, b}, {c, d}));                     \
  }                                                             \
  [[gnu::weak]] T cabs##suffix(_Complex T z) {                  \
    return __spirv_ocl_hypot(__real__ z, __imag__ z);           \
  }                                                             \
  [[gnu::weak]] T carg##suffix(_Complex T z) {                  \
    return __spirv_ocl_atan2(__imag__ z, __real__ z);           \
  }                                                             \
  [[gnu::weak]] _Complex T cexp##suffix(_Complex T z) {         \
    return to_c(exponential(from_c(z)));                        \
  }                                                             \
  [[gnu::weak]] _Complex T clog##suffix(_Complex T z) {         \
    return to_c(logarithm(from_c(z)));                          \
  }                                                             \
  [[gnu::weak]] _Complex T csqrt##suffix(_Complex T z) {        \
    return to_c(square_root(from_c(z)));                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
GANTRY_FOR_PRECISION(double, , dc)
GANTRY_FOR_PRECISION(float, f, sc)
}

}  // namespace gantry::device
