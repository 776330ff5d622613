// What clang would compile wrongly, or crash on, is refused with its line and a way round.
// RUN: not %cc -fopenmp-version=51 -c %s -o %t -DTASK=nowait 2>&1 | FileCheck %s --check-prefix=TASK
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DTASK=depend(in : n)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TASK
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DTASK=thread_limit(4)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TASK
// RUN: not %cc -c %s -o %t -DROWS 2>&1 | FileCheck %s --check-prefix=ROWS
// RUN: not %cc -c %s -o %t -DTRAITS 2>&1 | FileCheck %s --check-prefix=TRAITS
// RUN: not %cc -c %s -o %t -DALIGNMENT 2>&1 | FileCheck %s --check-prefix=ALIGNMENT
// RUN: not %cc -c %s -o %t -DLAST 2>&1 | FileCheck %s --check-prefix=LAST
// RUN: not %cc -c %s -o %t -DCOUNTER 2>&1 | FileCheck %s --check-prefix=COUNTER
// RUN: not %cc -c %s -o %t -DROW 2>&1 | FileCheck %s --check-prefix=ROW
// RUN: not %cc -c %s -o %t -DTRIANGLE 2>&1 | FileCheck %s --check-prefix=TRIANGLE
// RUN: not %cc -c %s -o %t '-DWALK=linear(p)' -DAFTER=*p 2>&1 | FileCheck %s --check-prefix=WALK
// RUN: not %cc -c %s -o %t '-DWALK=firstprivate(p) lastprivate(p)' -DAFTER=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WALK
// RUN: %cc -c %s -o %t '-DWALK=linear(p)' '-DAFTER=p = cells'
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DSELECTOR=device_num(n)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SELECTOR
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DSELECTOR=kind(gpu)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SELECTOR
// RUN: not %cc -fopenmp-version=51 -c %s -o %t -DTEAMS=parallel -DHOST=teams 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TEAMS
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DTEAMS=teams num_teams(n)' -DHOST=teams 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TEAMS
// RUN: not %cc -fopenmp-version=51 -c %s -o %t '-DTEAMS=teams num_teams(n)' -DHOST=parallel 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TEAMS
// RUN: %cc -fopenmp-version=51 -c %s -o %t -DTEAMS=teams -DHOST=parallel
// RUN: not %cc -fopenmp-version=51 -c %s -o %t -DUNPASSED 2>&1 | FileCheck %s --check-prefix=UNPASSED
// RUN: not %cc -fopenmp-version=51 -c %s -o %t -DDYNAMIC=n 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// RUN: %cc -fopenmp-version=51 -c %s -o %t -DDYNAMIC=1
// RUN: not %cc -c %s -o %t -DCURSOR 2>&1 | FileCheck %s --check-prefix=CURSOR
// REQUIRES: compiler
// NO-KERNEL: nothing is built

#include <omp.h>

void refused(int n) {
#if defined(TASK)
  int values[n];
  // TASK: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: the variable-length array 'values'
#pragma omp target firstprivate(values) TASK
  values[0] = 1;
  // TASK-SAME: use map(to: values)
#elif defined(ROWS)
  int* rows[4];
  // ROWS: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} update each row by itself
#pragma omp target update to(rows[0 : n][0 : n])
#elif defined(TRAITS)
  const omp_alloctrait_t traits[] = {{omp_atk_alignment, 64}};
  omp_allocator_handle_t own;
#pragma omp target teams uses_allocators(own(traits))
  // TRAITS: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} omp_init_allocator
  omp_alloc(n, own);
#elif defined(ALIGNMENT)
  const omp_alloctrait_t traits[] = {{omp_atk_alignment, n}};
  omp_allocator_handle_t own;
  // ALIGNMENT: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} omp_init_allocator
#pragma omp target teams uses_allocators(own(traits)) private(n) allocate(own : n)
  n = 1;
#elif defined(LAST)
#pragma omp target
  // LAST: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} use it on a loop
#pragma omp parallel sections lastprivate(conditional : n)
  {
    n = 1;
  }
#elif defined(ROW)
  int* rows[4];
  // ROW: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} a pointer variable of its own
#pragma omp target parallel reduction(+ : rows[1][0 : 2])
  rows[1][0] += 1;
#elif defined(TRIANGLE)
  // TRIANGLE: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} collapse only the loops
#pragma omp target parallel for collapse(2) lastprivate(n)
  for (int i = 0; i < 8; i++) {
    for (int j = i; j < 8; j++) {
      n = j;
    }
  }
#elif defined(COUNTER)
#pragma omp target teams distribute parallel for nowait
  for (int i = 0; i < 8; i++) {
    int ticket;
    // COUNTER: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+2]]: {{.*}} add map(to: n)
#pragma omp atomic capture
    ticket = n++;
  }
#elif defined(CURSOR)
  int cells[8], *next = cells;
#pragma omp target teams distribute map(cells)
  for (int i = 0; i < 8; i++) {
    // CURSOR: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+2]]: {{.*}} share an index
#pragma omp critical
    *next++ = i;
  }
#elif defined(WALK)
  int cells[8], *p = cells;
  while (n-- > 0) {
    // WALK: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} a local copy of it
#pragma omp target parallel for map(cells) WALK
    for (int i = 0; i < 4; i++) {
      *p++ = i;
    }
    (void)(AFTER);
  }
#elif defined(SELECTOR)
  // SELECTOR: {{^}}gantry-cc: error: {{.*}}refusals.c:{{[0-9]+}}: {{.*}} an 'if' statement
#pragma omp metadirective when(target_device = {SELECTOR} : target) default(parallel)
  n = 1;
#elif defined(DYNAMIC)
  // DYNAMIC: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} an 'if' statement
#pragma omp metadirective when(user = {condition(DYNAMIC > 0)} : target) default(parallel)
  n = 1;
#elif defined(TEAMS)
  // TEAMS: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: {{.*}} give both a teams construct
#pragma omp target map(n)
#pragma omp metadirective when(device = {kind(nohost)} : TEAMS) default(HOST)
  n = 1;
#elif defined(UNPASSED)
  // UNPASSED: {{^}}gantry-cc: error: {{.*}}refusals.c:[[#@LINE+1]]: the host does not pass 'n'
#pragma omp target
#pragma omp metadirective when(device = {kind(nohost)} : parallel num_threads(n)) default(parallel)
  omp_get_level();
#endif
}
