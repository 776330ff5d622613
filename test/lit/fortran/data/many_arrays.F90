! A region may use more arrays than a kernel has room for the descriptors of.
! RUN: %fc %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'
#define EACH(f) f(a) f(b) f(c) f(d) f(e) f(g) f(h) f(i) f(j) f(k) f(l) f(m)
#define DECLARE(x) integer, allocatable :: x(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :);
#define MAKE(x) allocate (x(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2:3), source=1);
#define ADD(x) total = total + x(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3);

program many_arrays
  use checks
  integer :: total
  EACH(DECLARE)
  EACH(MAKE)
  !$omp target map(from: total)
  total = away()
  EACH(ADD)
  !$omp end target
  call expect('the total', total == 12)
  print '(a)', 'PASS'
end program
