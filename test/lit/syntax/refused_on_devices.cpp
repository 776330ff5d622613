// These are refused where a device would run them, and left alone where only the host does.
// UNSUPPORTED: stock-runtime
// RUN: %cxx -c %s -o %t
// RUN: not %cxx -c %s -o %t -DCALL=last_section 2>&1 | FileCheck %s --check-prefix=LAST
// RUN: not %cxx -c %s -o %t -DCALL=private_in_lambda 2>&1 | FileCheck %s --check-prefix=LAMBDA
// RUN: not %cxx -c %s -o %t -DINNER=declared '-DCLAUSE=firstprivate(declared)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=INNER
// RUN: not %cxx -c %s -o %t -DINNER=mapped -DCLAUSE= 2>&1 | FileCheck %s --check-prefix=INNER
// RUN: %cxx -c %s -o %t -DINNER=declared -DCLAUSE=
// RUN: not %cxx -c %s -o %t -DOBJECT 2>&1 | FileCheck %s --check-prefix=OBJECT
// REQUIRES: compiler
// NO-KERNEL: nothing is run

#pragma omp begin declare target
int declared[2];
#pragma omp end declare target
int mapped[2];

void last_section() {
  int last = 0;
  // LAST: {{^}}gantry-cc: error: {{.*}}devices.cpp:[[#@LINE+1]]: {{.*}} use it on a loop
#pragma omp parallel sections lastprivate(conditional : last)
  {
    last = 1;
  }
}

void private_in_lambda() {
#pragma omp parallel private(declared)
  {
    // LAMBDA: {{^}}gantry-cc: error: {{.*}}devices.cpp:[[#@LINE+1]]: {{.*}} use a pointer
    int& own = declared[1];
    [&] { own = 1; }();
  }
}

void region() {
#if defined(CALL)
#pragma omp target
  CALL();
#elif defined(INNER)
#pragma omp target teams CLAUSE
  {
    // INNER: {{^}}gantry-cc: error: {{.*}}devices.cpp:[[#@LINE+1]]: {{.*}} use a pointer
    int& own = INNER[1];
#pragma omp parallel num_threads(1)
    own = 1;
  }
#elif defined(OBJECT)
  struct Counter {
    Counter() = default;
    Counter(const Counter& other) : next(other.next) {}
    int next = 0;
  } counter;
  // OBJECT: {{^}}gantry-cc: error: {{.*}}devices.cpp:{{[0-9]+}}: {{.*}} map(to: counter)
#pragma omp target firstprivate(counter)
#pragma omp teams
#pragma omp parallel
#pragma omp critical
  counter.next++;
#endif
}
