! The Bessel functions of any order.
! REQUIRES: maths
! Intel's driver has none of the orders 0 and 1.
! UNSUPPORTED: spirv64
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    real(8) :: x
    integer :: i
    do i = 0, 3
      x = 0.6d0*one*i**3
      print '(*(es19.10e3))', bessel_j0(x), bessel_jn(one, -1 - x), bessel_jn(17*one, x)
      print '(*(es19.10e3))', bessel_jn(60*one, x), bessel_jn(one - 1, 4, x)
      print '(*(es19.10e3))', bessel_y1(x), bessel_yn(9*one, x), bessel_yn(one, 3, x)
      print '(*(es11.3))', bessel_jn(3*one, real(x)), bessel_yn(2, 3*one, real(x))
    end do
  end subroutine
end module

include "inputs/compare.inc"
