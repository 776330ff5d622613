// The application's own CUDA code uses the driver's heap, captures a graph or resets the device.
// REQUIRES: cuda-toolkit
// UNSUPPORTED: stock-library
// RUN: %cxx %s -o %t %cuda_flags -lcuda -lcudart
// A minimal plugin sets no limits.
// RUN: %if !wrap-minimal %{ env LIBOMPTARGET_HEAP_SIZE=100M %run %t heap_is_in_use 2>&1 | FileCheck %s --check-prefix=HEAP %}
// HEAP: warning: {{.*}} keeps its size: LIBOMPTARGET_HEAP_SIZE
// RUN: %run %t another_thread_captures
// RUN: %run %t this_thread_captures
// RUN: %run %t stack_grows_during_a_capture
// RUN: %run %t reset_comes_first
// RUN: %run %t reset_comes_last 2>&1 | FileCheck %s --check-prefix=LAST --implicit-check-not=gantry:
// LAST: printed by a kernel
// RUN: not --crash %run %t region_after_reset 2>&1 | FileCheck %s --check-prefix=RESET
// RUN: not --crash %run %t region_in_the_next_context 2>&1 | FileCheck %s --check-prefix=RESET
// RESET: gantry: error: {{.*}} call cudaDeviceReset only after the last use of the device

#include <cuda.h>
#include <pthread.h>

#include "expect.h"

// The runtime's own header is not for a compiler that is also building for the GPU.
extern "C" int cudaDeviceReset();
extern "C" int cudaFree(void* address);

// Its constructor makes the image's load do work of its own.
struct Offset {
  Offset() : value(omp_get_num_teams() + 2) {}
  int value;
};
#pragma omp declare target
static Offset offset;
#pragma omp end declare target

// Allocates, stages and copies, both below and above the sizes that are cached.
static void* offload(void*) {
  const long counts[] = {10, 40 << 20};
  for (const long count : counts) {
    int* values = static_cast<int*>(calloc(count, sizeof(int)));
#pragma omp target teams distribute parallel for map(tofrom : values[0 : count])
    for (long i = 0; i < count; i++) {
      values[i] += i + offset.value;
    }
    long wrong = 0;
    for (long i = 0; i < count; i++) {
      wrong += values[i] != i + 3;
    }
    EXPECT_EQ(wrong, 0);
    free(values);
  }
#pragma omp target nowait
  printf("printed by a kernel\n");
#pragma omp taskwait
  return nullptr;
}

static void start_cuda() {
  EXPECT_EQ(cudaFree(nullptr), 0);
}

static void heap_is_in_use() {
  const char* const kAllocates = R"(
      .version 7.0
      .target sm_75
      .address_size 64
      .extern .func (.param .b64 block) malloc(.param .b64 bytes);
      .visible .entry allocate() {
        .param .b64 bytes;
        .param .b64 block;
        st.param.b64 [bytes], 16;
        call.uni (block), malloc, (bytes);
        ret;
      })";
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  start_cuda();
  EXPECT_EQ(cuModuleLoadData(&module, kAllocates), CUDA_SUCCESS);
  EXPECT_EQ(cuModuleGetFunction(&kernel, module, "allocate"), CUDA_SUCCESS);
  EXPECT_EQ(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  offload(nullptr);
}

// The graph gets the application's one node, and none of ours.
static void while_capturing(void (*work)()) {
  CUdeviceptr cell = 0;
  CUgraph graph = nullptr;
  size_t nodes = 0;
  start_cuda();
  EXPECT_EQ(cuMemAlloc(&cell, sizeof(int)), CUDA_SUCCESS);
  EXPECT_EQ(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL),
            CUDA_SUCCESS);
  EXPECT_EQ(cuMemsetD32Async(cell, 5, 1, CU_STREAM_PER_THREAD), CUDA_SUCCESS);
  work();
  EXPECT_EQ(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphGetNodes(graph, nullptr, &nodes), CUDA_SUCCESS);
  EXPECT_EQ(nodes, 1);
}

static void another_thread_captures() {
  while_capturing([] {
    pthread_t thread;
    EXPECT_EQ(pthread_create(&thread, nullptr, offload, nullptr), 0);
    pthread_join(thread, nullptr);
  });
}

static void this_thread_captures() {
  while_capturing([] { offload(nullptr); });
}

static int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// The driver enlarges the stack at the first launch, and Gantry has it do so for the second.
static void stack_grows_during_a_capture() {
  while_capturing([] {
    int n = 10;
#pragma omp target map(tofrom : n)
    {
      volatile int local[1000];
      for (int i = 0; i < 1000; i++) {
        local[i] = i + 2;
      }
      n = local[n];
    }
#pragma omp target map(tofrom : n)
    n = fibonacci(n);
    EXPECT_EQ(n, 144);
  });
}

static void reset_comes_first() {
  start_cuda();
  EXPECT_EQ(cudaDeviceReset(), 0);
  offload(nullptr);
}

static void reset_comes_last() {
  offload(nullptr);
  EXPECT_EQ(cudaDeviceReset(), 0);
}

static void region_after_reset() {
  reset_comes_last();
  offload(nullptr);
}

static void region_in_the_next_context() {
  reset_comes_last();
  start_cuda();
  offload(nullptr);
}

int main(int argc, char** argv) {
  CASE(heap_is_in_use);
  CASE(another_thread_captures);
  CASE(this_thread_captures);
  CASE(stack_grows_during_a_capture);
  CASE(reset_comes_first);
  CASE(reset_comes_last);
  CASE(region_after_reset);
  CASE(region_in_the_next_context);
  return finish();
}
