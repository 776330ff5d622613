// Kernels may use what needs no operating system of the C++ library.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <new>

using namespace std;

template <class Value>
__global__ void func(Value* out, Value x) {
  *out = x * x / (x + Value(1));
}

extern "C" __global__ void functions(complex<double>* out, complex<double> z, float x) {
  out[0] = exp(z) + sqrt(z) + conj(z) * abs(z);
  out[1] = std::sin(x) + ::cos(x) + std::pow(x, 2) + std::max(x, numeric_limits<float>::epsilon());
  auto* numbers = new array<int64_t, 2>{7, 8};
  out[2] = (*numbers)[x > 0];
  delete numbers;
}
