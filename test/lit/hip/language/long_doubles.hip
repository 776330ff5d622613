// A kernel computes `long double` as `double`, and agrees with the host on what holds one.
//
// RUN: %hipcc %s -o %t && %run %t
// RUN: %if compiler %{ not %hipcc -c %s -o %t.o -DARGUMENT 2>&1 | FileCheck %s %}
// RUN: %if compiler %{ not %hipcc -c %s -o %t.o -DREAD 2>&1 | FileCheck %s %}
// RUN: %if compiler %{ not %hipcc -c %s -o %t.o -DWRITE 2>&1 | FileCheck %s %}
// RUN: %if compiler %{ not %hipcc -c %s -o %t.o -DVARIABLE 2>&1 | FileCheck %s %}
// RUN: %if compiler %{ not %hipcc -c %s -o %t.o -DUNION 2>&1 | FileCheck %s %}
// CHECK: error: '{{refused|caller}}({{.*}})' has a long double in memory or as an argument

#include <cstddef>

#include "hip_checks.h"
#include "on_device.h"

struct Record {
  char before;
  long double wide;
  int after;
};

struct alignas(std::max_align_t) Cell {
  int value;
};

#if defined(ARGUMENT)
__global__ void refused(double* out, long double in) {
  *out = in;
}
#elif defined(READ)
__global__ void refused(double* out, void* in) {
  *out = static_cast<Record*>(in)->wide;
}
#elif defined(WRITE)
__global__ void refused(long double* out) {
  *out = 1;
}
#elif defined(VARIABLE)
__device__ long double total;
__global__ void refused(double* out) {
  *out = total;
}
#elif defined(UNION)
union Either {
  long double wide;
  int words[4];
};
__device__ int refused(Either either) {
  return either.words[3];
}
__device__ Either refused(int word) {
  return {.words = {0, 0, 0, word}};
}
__global__ void caller(int* out) {
  *out = refused(refused(*out));
}
#endif

__device__ void never_called(long double* value) {
  *value *= 2;
}

constexpr double operator""_real(long double number) {
  return number;
}

__host__ __device__ void add(long double& sum, long double term) {
  sum += term;
}

__host__ __device__ __noinline__ long double halves(long double start, int count) {
  long double sum = 0;
  for (int i = 0; i < count; ++i) {
    add(sum, i % 2 == 0 ? 0.5L * start : -__builtin_fabsl(start) / 4);
  }
  return sum > 1 ? sum : 1;
}

__host__ __device__ double formula(int i) {
  return halves(i * 1.5f, i) + 0.25_real * i + static_cast<int>(i / 2.0L);
}

__global__ void copy(Record* out, Record in) {
  ++in.after;
  *out = in;
}

static void temporaries() {
  const auto results = on_device<double>(1, 8, [] __device__(int i) { return formula(i); });
  EXPECT_EACH(i, 8, results[i] * 16, formula(i) * 16);
}

static void layouts() {
  const Record records[2] = {{1, 0.1L, 3}, {4, -1e4000L, 6}};
  const Cell cells[2] = {{10}, {20}};
  EXPECT_IN_BLOCK(2, records[i].after + cells[i].value, records[i].after + cells[i].value);
  DeviceArray<Record> out(1);
  copy<<<1, 1>>>(out.data, records[1]);
  EXPECT(out.read()[0].wide == records[1].wide && out.read()[0].after == 7);
}

int main(int argc, char** argv) {
  CASE(temporaries);
  CASE(layouts);
  return finish();
}
