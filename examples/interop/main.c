// A nowait region, a kernel that is launched through the vendor's own API, and another region,
// ordered by events alone. docs/interop.md has the commands that build it for each vendor.
#include <gantry/gantry.h>
#include <omp.h>
#include <stdio.h>

#include "native.h"

enum { kCount = 1000 };

int main(int argc, char** argv) {
  static char image[1 << 16];
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) {
    printf("usage: %s KERNEL_IMAGE\n", argv[0]);
    return 2;
  }
  const int device = omp_get_default_device();
  native_start(device, image, fread(image, 1, sizeof image - 1, file));
  fclose(file);

  static int values[kCount];
#pragma omp target enter data map(alloc : values)

#pragma omp target teams distribute parallel for nowait depend(out : values)
  for (int i = 0; i < kCount; i++) {
    values[i] = i;
  }

  gantry_event_handle filled, tripled;
  void* native_filled = NULL;
  CHECK(gantry_device_record_event(device, &filled));
  CHECK(gantry_event_to_native(filled, &native_filled));
  void* native_tripled = native_triple(native_filled, omp_get_mapped_ptr(values, device), kCount);
  CHECK(gantry_event_from_native(device, native_tripled, &tripled));
  CHECK(gantry_device_wait_event(device, tripled));

#pragma omp target teams distribute parallel for nowait depend(inout : values)
  for (int i = 0; i < kCount; i++) {
    values[i] += 1;
  }

  // The host has waited for nothing until here.
#pragma omp target exit data map(from : values) depend(in : values)
  CHECK(gantry_event_release(tripled));
  CHECK(gantry_event_release(filled));

  int wrong = 0;
  for (int i = 0; i < kCount; i++) {
    wrong += values[i] != 3 * i + 1;
  }
  puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong != 0;
}
