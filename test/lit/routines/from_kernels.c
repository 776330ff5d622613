// What a kernel asks of the host: a function's result, a write to a stream, a device's identifier.
// RUN: %cc %s -o %t && %run %t
// RUN: env GANTRY_PRINTF_BUFFER_SIZE=1K %run %t
// REQUIRES: gpu, gantry-runtime

#include <stdint.h>

#include "captured_output.h"

#pragma omp begin declare target
uint64_t __llvm_omp_host_call(void* function, void* argument, size_t bytes);
const char* omp_get_uid_from_device(int number);
int omp_get_device_from_uid(const char* uid);
#pragma omp end declare target

// The host's copy of a region needs a definition.
#if !defined(__NVPTX__) && !defined(__AMDGCN__) && !defined(__SPIRV__)
uint64_t __llvm_omp_host_call(void* function, void* argument, size_t bytes) {
  abort();
}
#endif

static int calls;

static uint64_t square(void* number) {
  calls++;
  return (uint64_t)*(int*)number * *(int*)number;
}

static void many_threads_call_at_once(void) {
  enum { kCount = 400 };
  uint64_t results[kCount];
  uintptr_t function = (uintptr_t)square;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128) map(from : results)
  for (int i = 0; i < kCount; i++) {
    int number = i << 20;
    results[i] = __llvm_omp_host_call((void*)function, &number, sizeof number);
  }
  EXPECT_EACH(i, kCount, results[i], (uint64_t)i * i << 40);
  EXPECT_EQ(calls, kCount);
}

static uint64_t print_length(void* text) {
  return printf("%zu ", strlen(text));
}

static void a_long_argument_between_prints(void) {
  char text[3001] = {0};
  memset(text, 'x', sizeof text - 1);
  uintptr_t function = (uintptr_t)print_length;
  begin_capture();
#pragma omp target
  {
    printf("before ");
    printf("%d", (int)__llvm_omp_host_call((void*)function, text, sizeof text));
  }
  char* seen = end_capture();
  EXPECT(strcmp(seen, "before 3000 5") == 0);
  free(seen);
}

// Clang 19's headers give a kernel no `stdout`.
#if __clang_major__ >= 22
static void writes_to_a_stream(void) {
  static const char kExpected[] = "100%!a\0\0b%s";
  size_t items = 0;
  begin_capture();
#pragma omp target map(items)
  {
    fputs("100%", stdout);
    fputc('!', stdout);
    items = fwrite("a\0\0b%s and no more", 2, 3, stdout);
  }
  fflush(stdout);
  const long bytes = captured_bytes();
  char* seen = end_capture();
  EXPECT(bytes == sizeof kExpected - 1 && memcmp(seen, kExpected, bytes) == 0);
  EXPECT_EQ(items, 3);
  free(seen);
}
#endif

static void a_kernel_knows_no_identifiers(void) {
  int has_uid = 1, number = 0;
#pragma omp target map(has_uid, number)
  {
    has_uid = omp_get_uid_from_device(omp_get_device_num()) != NULL;
    number = omp_get_device_from_uid("HOST");
  }
  EXPECT(!has_uid && number == -2);
}

int main(int argc, char** argv) {
  CASE(many_threads_call_at_once);
  CASE(a_long_argument_between_prints);
#if __clang_major__ >= 22
  CASE(writes_to_a_stream);
#endif
  CASE(a_kernel_knows_no_identifiers);
  return finish();
}
