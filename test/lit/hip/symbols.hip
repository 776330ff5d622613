// Variables of the device, in one file and across several.
//
// DEFINE: %{other} = %S/inputs/other_file.hip
// RUN: %hipcc %s %{other} -o %t && %run %t
//
// RUN: %hipcc -shared -fPIC %{other} -o %t.so && %hipcc %s %t.so -o %t.dynamic && %run %t.dynamic
//
// RUN: %hipcc -fgpu-rdc -DRELOCATABLE %s %{other} %S/inputs/device_only.hip -o %t.rdc && %run %t.rdc
//
// RUN: %hipcc -fgpu-rdc -DRELOCATABLE -c %s -o %t.main.o
// RUN: %hipcc -fgpu-rdc -DRELOCATABLE -c %{other} -o %t.other.o
// RUN: %hipcc -fgpu-rdc -DRELOCATABLE -c %S/inputs/device_only.hip -o %t.device.o
// RUN: %hipcc -fgpu-rdc -c %S/inputs/unused.hip -o %t.unused.o
// RUN: %kernels_cached %S/../api/inputs/archive.sh -c -o %t.a %t.unused.o %t.other.o %t.device.o
// RUN: %hipcc -fgpu-rdc --hip-link %t.main.o %t.a %t.a -o %t.archive && %run %t.archive

#include "hip_checks.h"
#include "inputs/variables.h"

__constant__ float weights[8];
__device__ int* pointer;
__managed__ double managed[2] = {1.5, 2.5};
static __managed__ int own_managed = 7;
__device__ int unused_by_kernels = 4;

static __global__ void kernel(int* out) {
  out[0] = shared_total + shared_table[2];
  out[1] = shared_by_type<long>;
  out[2] = own;
}

__global__ void weigh() {
  *pointer = weights[7] * managed[1] + own_managed++;
  managed[0] = -1;
}

static void one_file() {
  DeviceArray<int> out(1);
  const float last = 4;
  EXPECT_EQ(own_managed + managed[0], 8);
  EXPECT_HIP(hipMemcpyToSymbol(HIP_SYMBOL(weights), &last, sizeof last, 7 * sizeof last));
  EXPECT_HIP(hipMemcpyToSymbolAsync(pointer, &out.data, sizeof out.data, 0, hipMemcpyDefault, 0));
  weigh<<<1, 1>>>();
  EXPECT_EQ(out.read()[0], 17);
  EXPECT_EQ(own_managed + managed[0], 7);

  size_t bytes;
  void* address;
  float got = 0;
  int value = 0;
  EXPECT_HIP(hipGetSymbolSize(&bytes, weights));
  EXPECT_EQ(bytes, sizeof weights);
  EXPECT_HIP(hipGetSymbolAddress(&address, (const void*)&weights));
  EXPECT_HIP(hipMemcpy(&got, (float*)address + 7, sizeof got, hipMemcpyDeviceToHost));
  EXPECT_EQ(got, 4);
  EXPECT_HIP(hipMemcpyFromSymbol(&value, own_managed, sizeof value));
  EXPECT_EQ(value, 8);
  EXPECT_HIP(hipMemcpyFromSymbol(out.data, unused_by_kernels, 4, 0, hipMemcpyDeviceToDevice));
  EXPECT_EQ(out.read()[0], 4);

  EXPECT_HIP_FAILS(hipMemcpyToSymbol(weights, &last, 4, sizeof weights - 3), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemcpyToSymbol(value, &last, 4), hipErrorInvalidSymbol);
  EXPECT_HIP_FAILS(hipGetSymbolSize(&bytes, "weights"), hipErrorInvalidSymbol);
}

// The writes come before any kernel of the other file has run.
static void several_files() {
  const int table[4] = {0, 0, 100, 0}, total = 20, mine = 6;
  const long wide = 40;
  EXPECT_HIP(hipMemcpyToSymbol(shared_table, table, sizeof table));
  EXPECT_HIP(hipMemcpyToSymbol(shared_total, &total, sizeof total));
  EXPECT_HIP(hipMemcpyToSymbol(shared_by_type<long>, &wide, sizeof wide));
  EXPECT_HIP(hipMemcpyToSymbol(own, &mine, sizeof mine));
  add_in_other_file(2);
  DeviceArray<int> out(3);
  kernel<<<1, 1>>>(out.data);
  EXPECT(out.read() == (std::vector<int>{222, 42, 6}));
  EXPECT_EQ(read_in_other_file(), 7);
  EXPECT_EQ(shared_managed, 5);
  int got = 0;
  EXPECT_HIP(hipMemcpyFromSymbol(&got, shared_total, sizeof got));
  EXPECT_EQ(got, 122);
}

#ifdef RELOCATABLE
__global__ void call_other_files() {
  products = only_in_archive(scale(factor));
}

static void relocatable() {
  int value = 3;
  EXPECT_HIP(hipMemcpyToSymbol(factor, &value, sizeof value));
  call_other_files<<<1, 1>>>();
  EXPECT_HIP(hipMemcpyFromSymbol(&value, products, sizeof value));
  EXPECT_EQ(value, 1009);
}
#endif

int main(int argc, char** argv) {
  CASE(several_files);
  CASE(one_file);
#ifdef RELOCATABLE
  CASE(relocatable);
#endif
  return finish();
}
