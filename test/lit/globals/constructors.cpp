// Objects with static storage are constructed on each device before its first kernel, in order of
// priority and then of definition, and destroyed in reverse when their image goes.
// RUN: %cxx -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cxx %s -o %t
// RUN: env LIBRARY=%t.so %run %t

#include "device_memory.h"

#ifdef LIBRARY

#pragma omp declare target
int* report;

struct Reporter {
  int digit;
  ~Reporter() {
    if (report != nullptr) {
      *report = *report * 10 + digit;
    }
  }
};

Reporter first{1};
Reporter second{2};
#pragma omp end declare target

// Sets the device's pointer only, so the host's destructors report nothing.
extern "C" void report_to(int* on_device) {
#pragma omp target is_device_ptr(on_device)
  report = on_device;
}

#else

#include <dlfcn.h>

#pragma omp declare target
int history;

struct Recorded {
  explicit Recorded(int digit) : on_device(!omp_is_initial_device()) {
    history = history * 10 + digit;
  }
  bool on_device;
};

Recorded second(2);
Recorded third(3);
__attribute__((init_priority(200))) Recorded first(1);
#pragma omp end declare target

static void constructors_run_once_on_each_device() {
  for (int round = 0; round < 2; round++) {
    for (int device = 0; device < omp_get_num_devices(); device++) {
      int seen = 0;
#pragma omp target device(device) map(from : seen)
      seen = first.on_device && third.on_device ? history : -1;
      EXPECT_EQ(seen, 123);
    }
  }
  EXPECT_EQ(history, 123);
  EXPECT(!first.on_device);
}

static void destructors_run_when_a_library_is_closed() {
  SKIP_IF(has_feature("opencl-pocl"), "PoCL can run no kernel inside dlclose");
  SKIP_ON_STOCK("runs device destructors only at exit");
  int order = 0;
#pragma omp target data map(tofrom : order)
  {
    void* library = dlopen(getenv("LIBRARY"), RTLD_NOW);
    auto report_to = reinterpret_cast<void (*)(void*)>(dlsym(library, "report_to"));
    report_to(device_address(&order));
    EXPECT_EQ(peek(&order), 0);
    dlclose(library);
  }
  EXPECT_EQ(order, 21);
}

int main(int argc, char** argv) {
  CASE(constructors_run_once_on_each_device);
  CASE(destructors_run_when_a_library_is_closed);
  return finish();
}

#endif
