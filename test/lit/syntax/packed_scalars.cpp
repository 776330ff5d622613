// A reference to a scalar that a region takes by value sees its value.
// RUN: %cxx %s -o %t && %run %t

#include "../kernels/inputs/pragma.h"
#include "expect.h"

template <class T>
static const T& larger(const T& a, const T& b) {
  return a < b ? b : a;
}

#define EXPECT_SUM(directive)                                                  \
  {                                                                            \
    T sum = 0, weight = 2;                                                     \
    directive {                                                                \
      auto add = [&](int i) { sum += i % 2 ? weight : larger(weight, T(1)); }; \
      for (int i = 0; i < count; i++) {                                        \
        add(i);                                                                \
      }                                                                        \
    }                                                                          \
    EXPECT_EQ(sum, 2 * count);                                                 \
  }

template <class T>
static void through_a_reference() {
  volatile int opaque = 5;
  const int count = opaque;
  EXPECT_SUM(OMP(target map(sum)))
  EXPECT_SUM(OMP(target parallel map(sum) num_threads(1)))
  EXPECT_SUM(OMP(target map(sum, weight)) OMP(parallel firstprivate(weight) num_threads(1)))
  EXPECT_SUM(OMP(target map(sum) if (0)))
}

int main(int argc, char** argv) {
  CASE(through_a_reference<double>);
  CASE(through_a_reference<float>);
  CASE(through_a_reference<int>);
  return finish();
}
