! Complex maths, in each quadrant and on both sides of the branch cuts.
! REQUIRES: maths
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    complex(8) :: points(5), z
    complex :: c
    integer :: i
    points = [complex(8) :: (0.3d0, 0.8d0), (-2.5d0, 1d-3), (-0.1d0, -3), (1.7d0, -0.2d0), (1d-9, 2d-9)]
    do i = 1, size(points)
      z = points(i)*one
      c = z
      print 8, abs(z), exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z)
      print 8, asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)
      print 8, z**points(1), z**(3*one), z**int(-2*one, 8), 2**z, (1, 1)/z
      print 4, abs(c), exp(c), log(c), sqrt(c), sin(c), atan(c), c**(0.5, 1), c**(3*one)
    end do
    do i = -1, 1, 2
      z = cmplx(-2*one, sign(0d0, 1d0*i), 8)
      print 8, sqrt(z), log(z), asin(z), acos(z), acosh(z), atanh(z)
    end do
4   format(*(es11.3))
8   format(*(es18.10))
  end subroutine
end module

include "inputs/compare.inc"
