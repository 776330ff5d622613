// Clang copies a firstprivate variable-length array into a task that has no room for it.
// RUN: %cc %s -o %t
// RUN: not --crash %run %t 2>&1 | FileCheck %s
// CHECK: gantry: error: a variable-length array is firstprivate in a nowait region
//
// Clang 19's code crashes before it calls the runtime, and spirv64 has no such arrays.
// UNSUPPORTED: stock-library, clang-19, level_zero

int main(int argc, char** argv) {
  int values[4 * argc], result = 0;
#pragma omp target map(values)
  values[0] = 1;
#pragma omp target nowait firstprivate(values) map(result)
  result = values[0];
#pragma omp taskwait
  return result;
}
