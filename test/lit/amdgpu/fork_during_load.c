// A child must not inherit libc's list of exit handlers while another thread has it locked: its
// exit() would wait for ever. Loading an image makes the simulator load a library that adds to it.
// RUN: %cc -D_GNU_SOURCE %s -o %t -Wl,--export-dynamic-symbol=__cxa_atexit && %run %t
//
// A sanitizer has its own __cxa_atexit.
// UNSUPPORTED: sanitizer

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

typedef int AddHandler(void (*)(void*), void*, void*);

static _Thread_local bool is_watched;
static atomic_bool is_adding, has_ended;

// It stretches the first call's few instructions into a time that a fork cannot miss.
int __cxa_atexit(void (*handler)(void*), void* argument, void* library) {
  if (is_watched) {
    is_watched = false;
    is_adding = true;
    usleep(200 * 1000);
    is_adding = false;
  }
  return ((AddHandler*)dlsym(RTLD_NEXT, "__cxa_atexit"))(handler, argument, library);
}

static void* run_first_region(void* unused) {
  int value = 1;
  is_watched = true;
#pragma omp target map(value)
  value += 1;
  EXPECT_EQ(value, 2);
  has_ended = true;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_first_region, NULL);
  while (!is_adding && !has_ended) {
    usleep(100);
  }
  const bool was_seen = !has_ended;
  const pid_t child = fork();
  if (child == 0) {
    _exit(is_adding);
  }
  int status = -1;
  waitpid(child, &status, 0);
  pthread_join(thread, NULL);
  EXPECT(was_seen);
  EXPECT_EQ(status, 0);
  return finish();
}
