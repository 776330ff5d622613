// A library may offload from every kind of destructor, whether it goes at dlclose or at exit, and
// whether the program was linked against it or opened it. The program knows nothing of OpenMP.
// RUN: %cxx -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %cached %clang %s -o %t.opens
// RUN: %cached %clang %s -Wl,--no-as-needed %t.so -o %t.linked
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=gantry --implicit-check-not=wrong
//
// PoCL can run no kernel inside dlclose.
// RUN: %if !opencl-pocl %{ %run %t.opens %t.so close %{check} %}
// RUN: %run %t.opens %t.so keep %{check}
// RUN: %run %t.linked %t.so keep %{check}
// CHECK-DAG: exit handler: right
// CHECK-DAG: static object: right
// CHECK-DAG: destructor function: right
//
// Its image is first needed by a destructor, or before main.
// RUN: env FIRST_USE=destructor %run %t.opens %t.so keep %{check}
// RUN: env FIRST_USE=destructor %run %t.linked %t.so keep %{check}
// RUN: env FIRST_USE=constructor %run %t.linked %t.so keep %{check}
//
// RUN: %run %t.opens %t.so threads %{check} --check-prefix=THREADS
// THREADS-COUNT-2: thread-local object: right
//
// Stock has shut down by then.
// UNSUPPORTED: stock-library

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef LIBRARY

int on_device;
#pragma omp declare target to(on_device)

// The counts part if the image is unloaded too early, and loaded again.
static void report(const char* who) {
  static int on_host;
  int seen = 0;
#pragma omp target map(from : seen)
  seen = ++on_device;
  printf("%s: %s\n", who, seen == ++on_host ? "right" : "wrong");
}

static void use_in(const char* place) {
  const char* chosen = getenv("FIRST_USE");
  if (strcmp(place, chosen != nullptr ? chosen : "main") == 0) {
    report(place);
  }
}

static struct Static {
  Static() {
    use_in("constructor");
    atexit([] { report("exit handler"); });
  }
  ~Static() { report("static object"); }
} object;

// With a priority, it runs after even the handler that unregisters the library's images.
__attribute__((destructor(200))) static void destruct_last() {
  if (getenv("IS_CLOSED") == nullptr) {
    report("last destructor");
  }
}

__attribute__((destructor)) static void destruct() {
  report("destructor function");
}

static void* leave_thread_state(void*) {
  static thread_local struct Local {
    ~Local() { report("thread-local object"); }
  } local;
  return nullptr;
}

extern "C" void use(bool with_threads) {
  use_in("main");
  if (with_threads) {
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_thread_state, nullptr);
    pthread_join(thread, nullptr);
    leave_thread_state(nullptr);
  }
}

#else

int main(int, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  ((void (*)(bool))dlsym(library, "use"))(strcmp(argv[2], "threads") == 0);
  if (strcmp(argv[2], "close") == 0) {
    setenv("IS_CLOSED", "1", 1);
    dlclose(library);
  }
  return 0;
}

#endif
