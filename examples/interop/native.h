// The vendor's side of the example: cuda.c, hsa.c, level_zero.c or opencl.c.
#pragma once

#include <gantry/gantry.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(const char* call, int code, const char* reason) {
  if (code != 0) {
    printf("FAIL: %s gave %#x %s\n", call, code, reason != NULL ? reason : gantry_last_error());
    exit(1);
  }
}

// Gantry's calls and every vendor's give zero for success.
#define CHECK(call) check(#call, call, NULL)
#define NATIVE(call) check(#call, call, "")

static inline void* native_handle(int device, gantry_native_kind kind) {
  void* handle = NULL;
  CHECK(gantry_device_get_native(device, kind, &handle));
  return handle;
}

// Makes a queue of the application's own on OpenMP's device, and loads triple.cl's image.
void native_start(int device, const void* image, size_t bytes);

// Launches the kernel behind the event `after`, and gives an event for its end.
void* native_triple(void* after, int* values, int count);
