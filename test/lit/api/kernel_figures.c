// gantry-info shows a program's kernels, with figures from the driver or else from the image.
// UNSUPPORTED: sanitizer
// The tool is not part of the sanitized build, so it cannot load its plugins.
// RUN: %cc %s -o %t && %run %t
// DEFINE: %{info} = %if simulator %{ %sim -- %} gantry-info
//
// RUN: %{info} %t | FileCheck %s --check-prefix=TEXT
// TEXT: image for {{[a-z].*}}iB, runs on device 0
// TEXT-NEXT: the target region in shares, line {{[0-9]+}}
// TEXT-NEXT: symbol '__omp_offloading_
// TEXT-NEXT: registers {{[0-9]+|unknown}}
// TEXT: the target region in stacks, line
// TEXT: variable 'setting'
//
// RUN: %{info} --json %t > %t.driver
// RUN: env GANTRY_DEVICE_TYPE=fpga gantry-info --json %t > %t.image
// RUN: python3 %S/inputs/check_figures.py %t.driver %t.image
//
// RUN: head -c 3000 %t > %t.cut
// RUN: not gantry-info %t.cut 2>&1 | grep -F ".cut': the "
// RUN: not gantry-info %t.absent 2>&1 | grep 'No such file'
// RUN: not gantry-info /bin/sh 2>&1 | grep 'holds no device image'
// RUN: gantry-info %build/test/kernels/sm_90.ptx | grep -x "kernel 'bump_counter'"
// RUN: test ! -e %build/test/kernels/sm_90.cubin || env GANTRY_DEVICE_TYPE=cpu \
// RUN:   gantry-info %build/test/kernels/sm_90.cubin | FileCheck %s --check-prefix=CUBIN
// CUBIN: symbol 'reverse'
// CUBIN-NEXT: registers {{[1-9][0-9]$}}
// CUBIN-NEXT: private bytes 0
// CUBIN-NEXT: static shared bytes 1024

#include <omp.h>

#pragma omp begin declare target
int setting = 3;
#pragma omp end declare target

static int shares(int place) {
  int result = 0;
#pragma omp target teams map(from : result) num_teams(1) thread_limit(64)
  {
    int tile[1000];
#pragma omp parallel
    tile[place + omp_get_thread_num()] = setting;
    result = tile[place];
  }
  return result;
}

static int stacks(int place) {
  int result = 0;
#pragma omp target parallel map(from : result) num_threads(1)
  {
    volatile int frame[100];
    frame[place] = setting;
    result = frame[place];
  }
  return result;
}

int main(int argc, char** argv) {
  return shares(argc) == 3 && stacks(argc) == 3 ? 0 : 1;
}
