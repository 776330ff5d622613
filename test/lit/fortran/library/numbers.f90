! The numeric intrinsics. Those that are not exact are compared to a few digits less than all.
! REQUIRES: maths
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    real(8) :: values(7), x
    integer :: i
    values = [0d0, 1d0, -6.3d0, 1d-310, huge(x), 3d-40, huge(x)]*one
    values(7) = 2*values(7)
    do i = 1, size(values)
      call take_apart(values(i), real(values(i)), one)
    end do
    do i = 1, 3
      x = 0.7d0*one*i**4
      print '(*(es18.10))', erfc_scaled(x), erfc_scaled(-x/50), x**(3*one), x**(-one)
      print '(*(es12.4))', erfc_scaled(real(x))
    end do
    print *, (2*one)**10, int(3*one, 8)**30_8, (-one)**(-3*one)
  end subroutine

  subroutine take_apart(x, y, one)
    !$omp declare target
    real(8) :: x
    real :: y
    integer :: one
    print *, exponent(x), fraction(x), spacing(x), rrspacing(x), nearest(x, -1.*one)
    print *, exponent(y), fraction(y), spacing(y), rrspacing(y), nearest(y, -1.*one)
    print *, scale(x, 3*one), scale(x, -1070*one), scale(y, 200*one), scale(x, huge(1_8)*one)
    print *, set_exponent(x, 5*one), set_exponent(y, -140*one), isnan(x - x)
    if (abs(x) < 100) print *, mod(x, 0.4d0), modulo(y, -0.75), modulo(-x - 1, 0.5d0), mod(-y, 0.5)
  end subroutine
end module

include "inputs/compare.inc"
