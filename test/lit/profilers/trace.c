// LIBOMPTARGET_PROFILE.
// ptxas cannot read a quote in a file's name, so only the host's code gets lines.
// RUN: %cc -Xarch_host -gline-tables-only %s -o %t
// DEFINE: %{read} = python3 %S/inputs/read_trace.py
// DEFINE: %{traced} = env LIBOMPTARGET_PROFILE=%t.json %run %t
//
// RUN: %{traced} names && %{read} %t.json | FileCheck %s --check-prefix=NAMES
// NAMES: process trace.c.tmp
// NAMES: routine | loading an image | main thread
// NAMES: copy | to device: größe[0:sizeof ("a\"\\")] | device 0 ({{.+}}), stream 0 |
// NAMES-SAME: bytes=16, source={{.*}}o"d\d ☃{{.+}}.c:1001:1
// NAMES: kernel | the target region in names, line [[#]] | device 0 ({{.+}}), stream 0 |
// NAMES-SAME: symbol=__omp_offloading_{{.*}}, teams=1
// NAMES: copy | from device: größe[0:
// NAMES: construct | the target region in names, line [[#]] | main thread
//
// RUN: %{traced} times && %{read} %t.json | awk '/^kernel/ { t[n++] = $(NF - 1) } \
// RUN:   END { exit !(n == 3 && t[2] > t[1] && t[1] > 0) }'
//
// RUN: %{traced} routines && %{read} %t.json | FileCheck %s --check-prefix=ROUTINES
// ROUTINES: routine | omp_target_alloc | main thread | {{.*}}bytes=2097152
// ROUTINES: copy | to device: 2 MiB | device 0
// ROUTINES: routine | omp_target_memcpy | main thread
// ROUTINES: routine | omp_target_free
//
// RUN: %{traced} threads && %{read} %t.json > %t.txt
// RUN: grep '^kernel' %t.txt | count 80
// RUN: grep '^construct .* host thread' %t.txt
//
// A child neither adds to its parent's file nor empties it.
// RUN: rm -f %t.pid*.json
// RUN: %if !sanitizer %{ %{traced} children && %{read} %t.json | grep ^kernel | count 2 %}
// RUN: %if !sanitizer %{ %{read} %t.pid*.json | grep ^kernel | count 1 %}
//
// RUN: not --crash %{traced} failure && %{read} %t.json | grep ^kernel | count 1
// RUN: env LIBOMPTARGET_PROFILE_GRANULARITY=100000000 %{traced} names && %{read} %t.json | count 1
//
// RUN: env LIBOMPTARGET_PROFILE=%t.absent/a.json %run %t names 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-FOLDER
// NO-FOLDER: warning: LIBOMPTARGET_PROFILE: {{.*}}a.json': No such file or directory; no trace is
// RUN: %if host && !sanitizer %{ (ulimit -f 30; %{traced} threads 2>&1) \
// RUN:   | FileCheck %s --check-prefix=FULL && %{read} %t.json %}
// FULL: File too large; the trace ends here

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

extern char** environ;
static char* program;

static void names(void);

static void count_to(int last) {
  int value = 0;
#pragma omp target map(tofrom : value)
  for (int i = 0; i < last; i++) {
    *(volatile int*)&value += 1;
  }
  EXPECT_EQ(value, last);
}

static void times(void) {
  count_to(1);
  count_to(1);
  count_to(has_feature("host") ? 100000000 : 500000);
}

static void routines(void) {
  enum { kBytes = 2 << 20 };
  static char bytes[kBytes];
  void* memory = omp_target_alloc(kBytes, 0);
  EXPECT_EQ(omp_target_memcpy(memory, bytes, kBytes, 0, 0, 0, omp_get_initial_device()), 0);
  omp_target_free(memory, 0);
}

static void threads(void) {
  int values[40] = {0};
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 40; i++) {
    count_to(100);
  }
  for (int i = 0; i < 40; i++) {
#pragma omp target map(tofrom : values[i : 1]) nowait
    for (int step = 0; step < 3000; step++) {
      *(volatile int*)&values[i] += 1;
    }
  }
#pragma omp taskwait
  EXPECT_EACH(i, 40, values[i], 3000);
}

static void children(void) {
  count_to(1);
  pid_t child = fork();
  if (child == 0) {
    exit(0);
  }
  waitpid(child, NULL, 0);
  char* arguments[] = {program, "names", NULL};
  EXPECT_EQ(posix_spawn(&child, program, NULL, NULL, arguments, environ), 0);
  waitpid(child, NULL, 0);
  count_to(1);
}

static void failure(void) {
  count_to(1);
  int absent = 0;
#pragma omp target update to(present : absent)
}

int main(int argc, char** argv) {
  program = argv[0];
  CASE(names);
  CASE(times);
  CASE(routines);
  CASE(threads);
  CASE(children);
  CASE(failure);
  return finish();
}

static void names(void) {
  int größe[8] = {1};
#line 1001 "o\"d\\d ☃\t.c"
#pragma omp target map(tofrom : größe[0 : sizeof("a\"\\")])
  größe[0] += 1;
  EXPECT_EQ(größe[0], 2);
}
