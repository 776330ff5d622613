// What a module's kernels print is all written, however the program waits for them.
//
// The CPU device has no buffer, and calls the C library.
// UNSUPPORTED: host
// RUN: %rtc %S/inputs/printing.cu -o %t.module
// RUN: %cxx %s -o %t
// RUN: env MODULE=%t.module GANTRY_PRINTF_BUFFER_SIZE=1K %run %t
// RUN: env MODULE=%t.module GANTRY_PRINTF_BUFFER_SIZE=1K ENDLESS=1 %run %t > /dev/null
//
// These files are printing.cu as it was saved with version 1 of the device runtime's interface.
// RUN: %if gfx90a || spirv64 %{ env MODULE=%t.module GANTRY_PRINTF_BUFFER_SIZE=32K \
// RUN:   EARLIER=%S/inputs/printing.version-1.%if gfx90a %{gfx90a%} %else %{spirv64%} %run %t %}

#include <sys/wait.h>

#include "captured_output.h"
#include "inputs/compiled.h"

extern "C" void* llvm_omp_target_alloc_host(size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* memory, int device);

namespace {

constexpr int kLines = 4 * 96;

gantry_module_handle module;
gantry_stream_handle stream;

void start_printing(int first = 0, int* finished = nullptr) {
  const gantry_grid grid = {{4}, {96}};
  const gantry_argument arguments[] = {GANTRY_ARGUMENT(first), GANTRY_ARGUMENT(finished)};
  EXPECT_OK(gantry_kernel_launch(kernel_of(module, "print_lines"), &grid, arguments, 2, &stream));
}

gantry_event_handle end_of_stream() {
  gantry_event_handle event = {};
  EXPECT_OK(gantry_stream_record_event(stream, &event));
  return event;
}

void a_wait_for_the_stream() {
  begin_capture();
  start_printing();
  start_printing(kLines);
  EXPECT_OK(gantry_stream_synchronize(stream));
  expect_lines(2 * kLines);
}

void a_wait_for_an_event() {
  begin_capture();
  start_printing();
  const gantry_event_handle event = end_of_stream();
  EXPECT_OK(gantry_event_synchronize(event));
  expect_lines(kLines);
  EXPECT_OK(gantry_event_release(event));
}

void queries_of_an_event() {
  begin_capture();
  start_printing();
  const gantry_event_handle event = end_of_stream();
  for (bool complete = false; !complete && EXPECT_OK(gantry_event_query(event, &complete));) {
  }
  expect_lines(kLines);
  EXPECT_OK(gantry_event_release(event));
}

void a_wait_for_a_stream_that_follows() {
  gantry_stream_handle follower = {};
  EXPECT_OK(gantry_stream_create(DEVICE, &follower));
  begin_capture();
  start_printing();
  const gantry_event_handle event = end_of_stream();
  EXPECT_OK(gantry_stream_wait_event(follower, event));
  EXPECT_OK(gantry_stream_release(follower));
  expect_lines(kLines);
  EXPECT_OK(gantry_event_release(event));
}

// As when the program waits in a call of the vendor's.
void no_wait_of_ours() {
  SKIP_IF(has_feature("wrap-delay"), "the wrapper keeps work back until somebody waits for it");
  auto* finished = static_cast<int*>(llvm_omp_target_alloc_host(sizeof(int), DEVICE));
  *finished = 0;
  begin_capture();
  start_printing(0, finished);
  while (__atomic_load_n(finished, __ATOMIC_ACQUIRE) < kLines ||
         captured_bytes() < kLines * kLineBytes) {
    usleep(1000);
  }
  expect_lines(kLines);
  EXPECT_OK(gantry_stream_synchronize(stream));
  llvm_omp_target_free_host(finished, DEVICE);
}

void a_child_repeats_nothing() {
  SKIP_IF(has_feature("sanitizer"), "a sanitizer's own locks do not survive fork");
  begin_capture();
  start_printing();
  const pid_t child = fork();
  if (child == 0) {
    exit(gantry_stream_release(stream) == GANTRY_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_OK(gantry_stream_synchronize(stream));
  expect_lines(kLines);
  EXPECT_EQ(status, 0);
}

// Its lines fit in a buffer, and must find room although the other module's do not.
void an_earlier_module_prints_beside_a_flood() {
  gantry_module_handle earlier = {};
  EXPECT_OK(gantry_module_load_file(getenv("EARLIER"), &earlier));
  const gantry_kernel_handle kernel = kernel_of(earlier, "print_lines");
  begin_capture();
  for (int round = 0; round < 4; ++round) {
    start_printing(round * kLines);
  }
  EXPECT_OK(launch(kernel, {{4}, {96}}, 4 * kLines, static_cast<int*>(nullptr)));
  EXPECT_OK(gantry_stream_synchronize(stream));
  expect_lines(5 * kLines);
  EXPECT_OK(gantry_module_unload(earlier));
}

void exit_leaves_a_kernel_that_prints() {
  EXPECT_OK(
      gantry_kernel_launch(kernel_of(module, "print_for_ever"), &kOneThread, nullptr, 0, &stream));
  bool complete = true;
  EXPECT_OK(gantry_event_query(end_of_stream(), &complete));
  EXPECT(!complete);
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  EXPECT_OK(gantry_module_load_file(getenv("MODULE"), &module));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  if (getenv("ENDLESS") != nullptr) {
    CASE(exit_leaves_a_kernel_that_prints);
    return finish();
  }
  if (getenv("EARLIER") != nullptr) {
    CASE(an_earlier_module_prints_beside_a_flood);
    return finish();
  }
  CASE(a_wait_for_the_stream);
  CASE(a_wait_for_an_event);
  CASE(queries_of_an_event);
  CASE(a_wait_for_a_stream_that_follows);
  CASE(no_wait_of_ours);
  CASE(a_child_repeats_nothing);
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_OK(gantry_module_unload(module));
  return finish();
}
