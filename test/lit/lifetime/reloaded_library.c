// A library with target regions can be opened, used and closed again and again, by a program that
// offloads and by one that knows nothing of OpenMP, and by several threads. Nothing accumulates.
// RUN: %cc -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cc -DOFFLOADS %s -o %t
// RUN: %cached %clang %s -o %t.plain
// RUN: cp %t.so %t.second.so
//
// DEFINE: %{rounds} = %if full && !cpu-driver %{ 1000 %} %else %{ 30 %}
// The AMD simulator's record of recent kernels lies in the same heap.
// Intel's OpenCL driver for CPUs leaks there, as opencl/driver_faults.test shows.
// RUN: %if (amdgpu && simulator) || opencl-intel %{ export HEAP_IS_SHARED=1 %}
// RUN: %run %t 30 %t.so
// RUN: %run %t.plain %{rounds} %t.so
// RUN: %run %t.plain 30 %t.so %t.so %t.second.so %t.second.so
//
// Stock keeps stale entries of a closed library.
// UNSUPPORTED: stock-library

#include <pthread.h>

#ifdef LIBRARY

int calls = 40;
#pragma omp declare target to(calls)

// Advances the host and device counters separately. A declare target variable starts on the device
// as it does on the host, so they agree whether or not dlclose unloads the library.
int count_call(void) {
  static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
  static int host_calls = 40;
  int on_device = 0;
  pthread_mutex_lock(&counting);
#pragma omp target map(from : on_device)
  on_device = ++calls;
  const int on_host = ++host_calls;
  pthread_mutex_unlock(&counting);
  return on_device == on_host;
}

#else

#include <dlfcn.h>
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWarmUpRounds = 10 };

static int rounds;

static void require(int holds, const char* complaint) {
  if (!holds) {
    puts(complaint);
    exit(1);
  }
}

static void open_use_and_close(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  require(library != NULL, dlerror());
  int (*count_call)(void) = (int (*)(void))dlsym(library, "count_call");
  require(count_call() && count_call(), "the library's counts differ");
  dlclose(library);
}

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

typedef struct {
  long heap_bytes;
  long descriptors;
  long mappings;
} Holdings;

static Holdings holdings(void) {
  Holdings held = {0};
  glob_t found;
  glob("/proc/self/fd/*", 0, NULL, &found);
  held.descriptors = found.gl_pathc;
  globfree(&found);
  FILE* maps = fopen("/proc/self/maps", "r");
  for (int letter; (letter = getc(maps)) != EOF;) {
    held.mappings += letter == '\n';
  }
  fclose(maps);
  held.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
  return held;
}

static void reload_alone(const char* path) {
  Holdings before = {0};
  for (int round = 1; round <= rounds; round++) {
    open_use_and_close(path);
    require(next_round() == round, "the program's own count is wrong");
    if (round == kWarmUpRounds) {
      before = holdings();
    }
  }
  const Holdings after = holdings();
  printf("gained %ld bytes, %ld descriptors and %ld mappings\n",
         after.heap_bytes - before.heap_bytes, after.descriptors - before.descriptors,
         after.mappings - before.mappings);
  // The slack is for what malloc and the pools round up. A thousand of the smallest block exceed
  // it.
  require(after.heap_bytes - before.heap_bytes < 24 * 1024 || getenv("HEAP_IS_SHARED"),
          "the heap grows");
  require(after.descriptors == before.descriptors, "descriptors leak");
  require(after.mappings - before.mappings < 10, "mappings leak");
}

static void* reload_beside_others(void* path) {
  for (int round = 0; round < rounds; round++) {
    open_use_and_close(path);
  }
  return NULL;
}

int main(int argc, char** argv) {
  rounds = atoi(argv[1]);
  if (argc == 3) {
    reload_alone(argv[2]);
    return 0;
  }
  pthread_t threads[argc];
  for (int i = 2; i < argc; i++) {
    pthread_create(&threads[i], NULL, reload_beside_others, argv[i]);
  }
  for (int i = 2; i < argc; i++) {
    pthread_join(threads[i], NULL);
  }
  return 0;
}

#endif
