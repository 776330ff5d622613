// An image that no device can run is explained; then the host takes over, unless that is forbidden.
// UNSUPPORTED: stock-library
// These are our messages.
// RUN: %cc %s -o %t
// RUN: %run %t 2>&1 | FileCheck %s --check-prefix=WHOLE --implicit-check-not=gantry:
// WHOLE: ran on a device
//
// RUN: env DAMAGE=truncated not --crash %run %t 2>&1 | FileCheck %s --check-prefixes=STOPS,TRUNCATED
// RUN: env DAMAGE=truncated OMP_TARGET_OFFLOAD=default %run %t 2>&1 | FileCheck %s --check-prefixes=WARNS,TRUNCATED,HOST
// RUN: env DAMAGE=foreign not --crash %run %t 2>&1 | FileCheck %s --check-prefixes=STOPS,FOREIGN
// RUN: env DAMAGE=foreign OMP_TARGET_OFFLOAD=default %run %t 2>&1 | FileCheck %s --check-prefixes=WARNS,FOREIGN,HOST
// RUN: env DAMAGE=bitcode not --crash %run %t 2>&1 | FileCheck %s --check-prefixes=STOPS,BITCODE
// RUN: env DAMAGE=entries not --crash %run %t 2>&1 | FileCheck %s --check-prefixes=STOPS,ENTRIES
// STOPS: gantry: error: no device can run this construct, and OMP_TARGET_OFFLOAD is mandatory:
// WARNS: gantry: warning: no device can run a construct, so it runs on the host:
// TRUNCATED-SAME: the image is truncated: it has 1000 bytes
// FOREIGN-SAME: the program holds images for sm_999. The devices here are: {{[a-z0-9_:+-]+}} (
// BITCODE-SAME: LLVM bitcode (which Gantry cannot run: build without -fopenmp-target-jit)
// ENTRIES-SAME: no registered image holds the region
// HOST-NOT: gantry:
// HOST: ran on the host

#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char* begin;
  const char* end;
  void* entries[2];
} Image;

typedef struct {
  int count;
  Image* images;
  void* entries_begin;
  void* entries_end;
} Descriptor;

static void replace(Image* image, const char* text) {
  image->begin = text;
  image->end = text + strlen(text);
}

// The compiler's start-up code calls this instead of the runtime's.
void __tgt_register_lib(const Descriptor* original) {
  static Descriptor descriptor;
  static Image image;
  descriptor = *original;
  image = original->images[0];
  descriptor.images = &image;
  const char* damage = getenv("DAMAGE");
  if (damage == NULL) {
    descriptor.images = original->images;
  } else if (strcmp(damage, "truncated") == 0) {
    image.end = image.begin + 1000;
  } else if (strcmp(damage, "foreign") == 0) {
    replace(&image, "//\n.version 8.0\n.target sm_999\n");
  } else if (strcmp(damage, "bitcode") == 0) {
    replace(&image, "BC\xc0\xde....");
  } else {
    descriptor.entries_end = descriptor.entries_begin;
  }
  ((void (*)(Descriptor*))dlsym(RTLD_NEXT, "__tgt_register_lib"))(&descriptor);
}

int main(void) {
  int on_host = -1;
  for (int i = 0; i < 2; i++) {
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
  }
  printf("ran on %s\n", on_host ? "the host" : "a device");
  return 0;
}
