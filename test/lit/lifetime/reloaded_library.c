// A library with target regions can be opened, used and closed repeatedly, by a program that
// offloads and by one that knows nothing of OpenMP.
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -DOFFLOADS %s -o %t && %run %t %t.so
// RUN: %cached %clang %s -o %t.plain && %run %t.plain %t.so
//
// Stock keeps stale entries of a closed library.
// UNSUPPORTED: stock-library

#ifdef LIBRARY

int calls = 40;
#pragma omp declare target to(calls)

// Advances the host and device counters separately. A declare target variable starts on the device
// as it does on the host, so they agree whether or not dlclose unloads the library.
void count_call(int* on_host, int* on_device) {
#pragma omp target map(from : on_device[0 : 1])
  *on_device = ++calls;
  static int host_calls = 40;
  *on_host = ++host_calls;
}

#else

#include <dlfcn.h>
#include <stdio.h>

typedef void CountCall(int*, int*);

// The program's own mapping and kernel must outlive each library.
static int next_round(void) {
  static int round = 0;
#ifdef OFFLOADS
#pragma omp target enter data map(to : round)
#pragma omp target map(always, from : round)
#endif
  round++;
  return round;
}

int main(int argc, char** argv) {
  for (int round = 1; round <= 10; round++) {
    void* library = dlopen(argv[argc - 1], RTLD_NOW);
    CountCall* count_call = library ? (CountCall*)dlsym(library, "count_call") : NULL;
    if (!count_call) {
      printf("round %d: %s\n", round, dlerror());
      return 1;
    }
    int wanted = 0, got = 0;
    count_call(&wanted, &got);
    count_call(&wanted, &got);
    dlclose(library);

    int counted = next_round();
    if (got != wanted || counted != round) {
      printf("library counted %d and program %d, expected %d and %d\n", got, counted, wanted,
             round);
      return 1;
    }
  }
  return 0;
}

#endif
