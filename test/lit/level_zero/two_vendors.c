// One process uses an AMD GPU and an Intel one, and moves data between them.
// REQUIRES: simulator
// UNSUPPORTED: wrapped
// RUN: %cc --offload-arch=gfx90a %s -o %t
// RUN: env GANTRY_PLUGINS=amdgpu,level_zero gantry-sim amdgpu --arch gfx90a -- %sim -- %witness %t

#include "expect.h"

enum { kAmd, kIntel };

// It shows whose image ran.
#if defined(__AMDGPU__)
#define MARK 1
#elif defined(__SPIRV__)
#define MARK 2
#else
#define MARK 0
#endif

static void append_mark(int* values, long count, int device) {
#pragma omp target teams distribute parallel for is_device_ptr(values) device(device) num_teams(2)
  for (long i = 0; i < count; i += 1000) {
    values[i] = values[i] * 10 + MARK;
  }
}

static void there_and_back(long count) {
  const size_t bytes = count * sizeof(int);
  const int host = omp_get_initial_device();
  int* values = malloc(bytes);
  int* on_amd = omp_target_alloc(bytes, kAmd);
  int* on_intel = omp_target_alloc(bytes, kIntel);
  for (long i = 0; i < count; i++) {
    values[i] = i;
  }
  EXPECT_EQ(omp_target_memcpy(on_amd, values, bytes, 0, 0, kAmd, host), 0);
  append_mark(on_amd, count, kAmd);
  EXPECT_EQ(omp_target_memcpy(on_intel, on_amd, bytes, 0, 0, kIntel, kAmd), 0);
  append_mark(on_intel, count, kIntel);
  EXPECT_EQ(omp_target_memcpy(on_amd, on_intel, bytes, 0, 0, kAmd, kIntel), 0);
  append_mark(on_amd, count, kAmd);
  EXPECT_EQ(omp_target_memcpy(values, on_amd, bytes, 0, 0, host, kAmd), 0);
  EXPECT_EACH(i, count, values[i], i % 1000 == 0 ? i * 1000 + 121 : i);
  omp_target_free(on_intel, kIntel);
  omp_target_free(on_amd, kAmd);
  free(values);
}

int main(void) {
  EXPECT_EQ(omp_get_num_devices(), 2);
  there_and_back(1001);
  there_and_back(1000001);
  return finish();
}
