! Host code may use kinds and modules that a GPU lacks, in a file and a procedure that has a region.
! RUN: %fc %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
program host_only
  use, intrinsic :: ieee_arithmetic
  use omp_lib
  implicit none
  real(10) :: wide
  real(8) :: x
  logical :: on_host
  wide = 1
  x = wide
  !$omp target map(x, on_host)
  x = x + 1
  on_host = omp_is_initial_device()
  !$omp end target
  if (ieee_is_normal(wide) .and. x == 2 .and. .not. on_host) print '(a)', 'PASS'
end program
