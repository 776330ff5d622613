! Maths, array expressions and STOP in a region.
! REQUIRES: maths
! RUN: %fc %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
! RUN: not %run %t stop 2>&1 | FileCheck %s --check-prefix=STOPS
! STOPS: Fortran ERROR STOP

module intrinsics_formulas
  implicit none
  integer, parameter :: formulas = 16
contains
  subroutine evaluate(x, y, n, results)
    !$omp declare target
    real(8), intent(in) :: x, y
    integer, intent(in) :: n
    real(8), intent(out) :: results(formulas)
    complex(8) :: z
    results(1) = exp(x) + log(y) + log10(y)
    results(2) = sin(x) + cos(x) + tan(x)
    results(3) = asin(x) + acos(x/2) + atan(y) + atan2(x, y)
    results(4) = sinh(x) + cosh(x) + tanh(x) + asinh(y)
    results(5) = y**x
    results(6) = y**n
    results(7) = erf(x) + erfc(y)
    results(8) = gamma(y) + log_gamma(y)
    results(9) = hypot(x, y) + sqrt(y)
    results(10) = mod(-1000.25d0*y, x)
    results(11) = modulo(-1000.25d0*y, x)
    results(12) = nint(y) + floor(-y) + ceiling(x) + anint(y)
    results(13) = n**n
    results(14) = exp(real(x)) + sin(real(x)) + real(y)**real(x) + erf(real(x))
    z = cmplx(x, y, 8)/cmplx(y, -x*n, 8)
    results(15) = real(z)
    results(16) = aimag(z*z)
  end subroutine
end module

program intrinsics
  use intrinsics_formulas
  implicit none
  real(8) :: x, y, got(formulas), wanted(formulas)
  integer :: n, i
  integer, allocatable :: a(:), b(:)

  n = 3 + command_argument_count()
  x = 0.375d0
  y = 2.625d0
  !$omp target map(from: got)
  if (n > 3) error stop
  call evaluate(x, y, n, got)
  !$omp end target
  call evaluate(x, y, n, wanted)
  do i = 1, formulas
    print *, i, got(i), wanted(i)
    call expect('the device agrees with the host', &
                abs(got(i) - wanted(i)) <= merge(1d-5, 1d-12, i == 14)*abs(wanted(i)))
  end do

  a = [(i, i=1, 8)]
  b = 0*a
  !$omp target map(tofrom: a, b)
  b = a
  a(2:8) = a(1:7)
  b(1) = sum(a) + maxval(a) + dot_product(a, a)
  b(8:5:-1) = 0
  !$omp end target
  call expect('overlapping sections', all(a == [1, 1, 2, 3, 4, 5, 6, 7]))
  call expect('whole arrays and reducing intrinsics', all(b == [29 + 7 + 141, 2, 3, 4, 0, 0, 0, 0]))
  print '(a)', 'PASS'

contains

  include "expect.inc"
end program
