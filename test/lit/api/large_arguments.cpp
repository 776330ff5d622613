// Launches on a stream, with a structure that is too large for the vendor's own launch.
//
// RUN: %rtc %S/inputs/large_arguments.cu -o %t.module
// RUN: %cxx %s -o %t
// RUN: env MODULE=%t.module %run %t

#include <unistd.h>

#include <atomic>
#include <thread>

#include "inputs/compiled.h"

extern "C" void* llvm_omp_target_alloc_host(size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* memory, int device);

namespace {

gantry_module_handle module;
gantry_kernel_handle add_kernel;

void add(gantry_stream_handle stream, int* sum, int value) {
  static struct {
    int values[4096];
  } table;
  table.values[4095] = value;
  const gantry_argument arguments[] = {GANTRY_ARGUMENT(table), GANTRY_ARGUMENT(sum)};
  EXPECT_OK(gantry_kernel_launch(add_kernel, &kOneThread, arguments, 2, &stream));
}

// Whatever still points at a released stream then finds zeros.
void reuse_the_heap() {
  static void* volatile blocks[20 * 32 * 16];
  static size_t used;
  for (size_t bytes = 24; bytes <= 520; bytes += 16) {
    for (int i = 0; i < 16; ++i) {
      blocks[used] = malloc(bytes);
      memset(blocks[used++], 0, bytes);
    }
  }
}

void a_released_stream_leaves_nothing_behind() {
  Buffer<int> sum;
  int* on_device = sum.send();
  for (int round = 0; round < 20; ++round) {
    gantry_stream_handle stream = {};
    EXPECT_OK(gantry_stream_create(DEVICE, &stream));
    for (int i = 0; i < 20; ++i) {
      add(stream, on_device, i);
    }
    EXPECT_OK(gantry_stream_release(stream));
    reuse_the_heap();
  }
  // This copy goes through the device's staging buffers.
  auto* large = new Buffer<char, 2 << 20>;
  large->send();
  delete large;
  EXPECT_EQ(*sum.fetch(), 20 * 190);
}

// The stream is stuck behind a kernel. Launches return at first, and later wait for it.
void launches_run_ahead_but_not_without_limit() {
  SKIP_IF(has_feature("host"), "a launch on the CPU device runs the kernel");
  constexpr int kFew = 40;
  constexpr int kMany = 1000;
  Buffer<int> sum;
  int* on_device = sum.send();
  auto* flag = static_cast<int*>(llvm_omp_target_alloc_host(sizeof(int), DEVICE));
  *flag = 0;
  gantry_stream_handle stream = {};
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  const gantry_argument argument = GANTRY_ARGUMENT(flag);
  EXPECT_OK(gantry_kernel_launch(kernel_of(module, "wait_until_set"), &kOneThread, &argument, 1,
                                 &stream));

  std::atomic<int> launched = 0;
  int while_stuck = 0;
  std::thread releaser([&] {
    // Only a launch that blocks where it should not lets these 20 seconds pass.
    for (int naps = 0; launched < kFew && naps < 20000; ++naps) {
      usleep(1000);
    }
    do {
      while_stuck = launched;
      usleep(100000);
    } while (launched != while_stuck);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  });
  for (; launched < kMany; ++launched) {
    add(stream, on_device, launched);
  }
  releaser.join();
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT(while_stuck >= kFew);
  EXPECT(while_stuck < kMany);
  EXPECT_EQ(*sum.fetch(), kMany * (kMany - 1) / 2);
  llvm_omp_target_free_host(flag, DEVICE);
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  EXPECT_OK(gantry_module_load_file(getenv("MODULE"), &module));
  add_kernel = kernel_of(module, "add");
  CASE(a_released_stream_leaves_nothing_behind);
  CASE(launches_run_ahead_but_not_without_limit);
  EXPECT_OK(gantry_module_unload(module));
  return finish();
}
