// A program that plain clang linked against LLVM's libomptarget runs on ours, by LD_LIBRARY_PATH
// alone. Only clang 19 can build for a GPU without Gantry.
// REQUIRES: gantry-library && (host || clang-19)
// UNSUPPORTED: gantry-runtime
//
// DEFINE: %{target} = %if host %{ -fopenmp-targets=x86_64-pc-linux-gnu %} %else %{ \
// DEFINE:   --offload-arch=%arch -foffload-lto -Wno-unknown-cuda-version %}
// DEFINE: %{no-rocm} = %if amdgpu %{ -nogpulib -lomptarget.devicertl %}
// RUN: %cached %clang -fopenmp -O2 %{target} -L%stock %s %{no-rocm} -o %t \
// RUN:   -idirafter %build/lib/gantry/%clang/include
// RUN: %run %t | FileCheck %s
// CHECK: 4950 on a device

#include <stdio.h>

int scale = 2;
#pragma omp declare target to(scale)

int main(void) {
  int values[100], sum = 0;
  for (int i = 0; i < 100; i++) {
    values[i] = i;
  }
  scale = 1;
#pragma omp target update to(scale)
  scale = 0;  // so the sum is right only on the device
#pragma omp target teams distribute parallel for map(to : values) reduction(+ : sum)
  for (int i = 0; i < 100; i++) {
    sum += scale * values[i];
  }
  printf("%d on a device\n", sum);
  return 0;
}
