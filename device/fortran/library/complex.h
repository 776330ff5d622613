// Complex numbers, laid out as Fortran's. These are pure functions.
#pragma once

namespace gantry::device::fortran {

template <class Real>
struct Complex {
  Real real = 0;
  Real imaginary = 0;

  bool operator==(const Complex&) const = default;
  Complex operator-() const { return {-real, -imaginary}; }
  Complex operator+(Complex b) const { return {real + b.real, imaginary + b.imaginary}; }
  Complex operator-(Complex b) const { return *this + -b; }
  Complex operator*(Complex b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }
};

template <class T>
constexpr bool kIsComplex = false;
template <class Real>
constexpr bool kIsComplex<Complex<Real>> = true;

template <class T>
T conjugate(T value) {
  if constexpr (kIsComplex<T>) {
    value.imaginary = -value.imaginary;
  }
  return value;
}

}  // namespace gantry::device::fortran
