! A program with only default reals runs on a GPU that has no double precision.
! REQUIRES: fortran
! RUN: %fc %s -o %t
! RUN: %if simulator %{ %sim --arch tgllp -- %witness %} %else %{ %run %} %t | FileCheck %s
! CHECK: 1.5
! CHECK: PASS
program single_precision
  implicit none
  real :: a(2, 2), b(2, 2), got(7), x
  complex :: z
  integer :: n

  a = reshape([1.0, 2.0, 3.0, 4.0], [2, 2])
  x = 1.5
  n = 3
  z = (3.0, 4.0)
  !$omp target map(to: a, x, n, z) map(from: b, got)
  print *, x
  b = matmul(a, a)
  got(1) = sum(a) + maxval(a) + dot_product(a(:, 1), a(:, 2))
  got(2) = x**n + mod(x, 1.0) + modulo(-x, 1.0)
  got(3) = abs(z) + real(z / conjg(z)) + real(z**n)
  got(4) = real(sum(maxloc(-a, mask=a > x, back=n > 5)) + 2)
  got(5) = sin(x) + exp(x)
  got(6) = real(nint(x) + floor(x))
  got(7) = b(1, 1)
  !$omp end target
  if (any(abs(got - [25.0, 4.375, -112.28, 5.0, sin(x) + exp(x), 3.0, 7.0]) > 1e-3)) stop 1
  print *, 'PASS'
end program
