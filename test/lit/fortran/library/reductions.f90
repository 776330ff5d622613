! The intrinsics that reduce an array. flang expands many itself, unless it is told not to.
! RUN: %fc %s -o %t && %compare
! RUN: %fc -mllvm -use-hlfir-intrinsic-ops=false -c %s -o %t.o && %fc %t.o -o %t && %compare

module tested
  implicit none
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    integer :: a(2, 3, 2), i
    a = reshape([(mod(7*i*one, 5) - 1, i=1, 12)], shape(a))
    call combine(a, a > 0, real(a, 8), cmplx(a, 1), one + 1)
    call search(a, a /= 3, real(a), one + 1, one > 0)
    call multiply(a(:, :, 1), real(a(2:1:-1, :, 2)), cmplx(a(1, :, :), 2, 8), a(:, :, 1) > 1)
  end subroutine

  subroutine combine(a, mask, x, z, dim)
    !$omp declare target
    integer :: a(:, :, :), dim
    logical :: mask(:, :, :)
    real(8) :: x(:, :, :)
    complex :: z(:, :, :)
    print *, sum(a), sum(int(a, 1), mask), sum(x, dim > 5), sum(z), product(a, mask), product(z)
    print *, sum(a, dim), sum(x, dim + 1, mask), product(z, dim - 1), product(real(x) + 2, dim)
    print *, iall(a, mask), iany(int(a, 2)), iparity(int(a, 8)), iall(a, dim), iany(a, dim, mask)
    print *, iparity(a, dim), count(mask), count(mask, dim, 1), parity(mask), parity(mask, dim)
    print *, all(mask), any(mask), all(logical(mask, 1), dim - 1), any(mask, dim - 1)
    print *, shape(sum(a(:, 1:0, :), dim - 1)), sum(a(:, 1:0, :), dim), sum(a(1, :, 1), dim - 1)
    print '(*(es14.6e3))', norm2(x), norm2(x*1d300), norm2(x*1d-300), norm2(real(x)*1e30), &
      norm2(x, dim), norm2(real(x), 3), norm2(x(:, 1:0, :))
  end subroutine

  subroutine search(a, mask, x, dim, back)
    !$omp declare target
    integer :: a(:, :, :), dim
    logical :: mask(:, :, :), back
    real :: x(:, :, :), gaps(4), nan
    character(2) :: names(2, 2)
    print *, maxval(a, mask), minval(int(a, 2)), maxval(x), minval(real(x, 8), mask)
    print *, maxval(a, dim), minval(x, dim, mask), maxval(int(a, 1), dim, .not. back)
    print *, minval(x, dim, .not. back), minval(a(:, 1:0, :)), maxloc(a(:, 1:0, :), back=back)
    print *, maxloc(a), maxloc(a, mask, back=back), minloc(x, kind=8, back=back)
    print *, maxloc(x, dim), minloc(a, dim, mask, 2, back), maxloc(a(1, :, 1), dim - 1)
    print *, findloc(a, 3), findloc(a, 3_8, back=back), findloc(x, 2, dim), findloc(a, 9)
    print *, findloc(a, (2d0, 0), mask), findloc(mask, .false._1, dim, kind=1, back=back)

    nan = transfer(-dim, nan)
    gaps = [nan, 1., 2., nan]
    print *, maxval(gaps, dim - 1), minloc(gaps, dim - 1), maxloc(gaps, dim - 1, back=back)
    ! At rank 1 the optimiser has a loop of its own, with another answer where all are NaN.
    print *, maxval(reshape(gaps(::3), [2, 1]), dim - 1), maxloc(gaps(::3), dim - 1)

    names = reshape(['b ', 'ab', 'zz', 'b '], [2, 2])
    print *, maxval(names), minval(names, dim), maxloc(names), minloc(names, dim)
    print *, findloc(names, 'b', back=back), ichar(transfer(minval(names, .not. back), ['a']))
  end subroutine

  subroutine multiply(a, x, z, mask)
    !$omp declare target
    integer :: a(:, :)
    real :: x(:, :)
    complex(8) :: z(:, :)
    logical :: mask(:, :)
    print *, matmul(x, z), matmul(transpose(a), x), matmul(a, a(1, :)), matmul(x(:, 1), x)
    print *, matmul(int(a, 1), transpose(int(a, 8))), matmul(real(a, 8), cmplx(z(:, 1)))
    print *, matmul(mask, transpose(mask)), matmul(a(:, 1:0), x(1:0, :))
    print *, dot_product(z(:, 1), z(:, 2)), dot_product(a(1, :), x(2, :))
    print *, dot_product(a(1, :), a(2, :)), dot_product(mask(1, :), mask(2, :))
  end subroutine
end module

include "inputs/compare.inc"
