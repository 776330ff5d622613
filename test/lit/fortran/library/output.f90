! A kernel's output statements give the text that the host's do.
! RUN: %fc %s -o %t && %compare
! RUN: env LIBOMPTARGET_HEAP_SIZE=65536 %run %t > %t.file && diff %t.host %t.file

module tested
  use iso_fortran_env, only: output_unit
  implicit none
  type point
    integer(2) :: id
    real(8) :: place(2)
    character(3) :: name
  end type
  type, extends(point) :: shape
    logical(1) :: closed
    type(point) :: corners(2)
    complex :: phase
  end type
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    integer :: grid(3, 4), i, j, status
    character(4) :: words(2), parts(2)
    character(12) :: layout
    type(point) :: p

    print *, 'cell', 42*one, int(one, 1), int(-one, 2), huge(1_8) - one
    print *, 1.5*one, 1d-300*one, cmplx(one, -2), cmplx(0.1d0, one, 8)
    print *, one > 0, logical(one < 0, 1), logical([one > 0, one < 0], 2), logical(one > 0, 8)
    print *
    print '(a, i5.3, f8.2, es12.3, l2, z4)', 'formats', one, 2.5*one, 1d10*one, one > 0, 255*one
    write (*, 10) one, 2*one, 3*one
10  format('label', 2(1x, i0), /, t20, i0)

    do j = 1, 4
      grid(:, j) = [1, 2, 3]*one + 10*j
    end do
    print *, grid, grid
    print '(3i4)', grid(3:1:-1, 2::2), grid(:, 1:4:3), grid(2, :), grid(one:0, :)
    print '(*(i0, :, ", "))', ((grid(i, j), j=1, 2*one), i=1, 3)

    words = ['ab  ', 'c''de']
    print *, words, words(2) (one:0), words(:) (2:3), 4_'wide'
    print '(3(a, "|"))', words(:) (one:0), words(1)
    write (output_unit, *, delim='quote', decimal='comma') words, 0.5*one
    write (*, '(2f5.1)', round='up', sign='plus') 0.11*one, -0.19*one
    layout = '(i3, " at")'
    print layout, one
    parts = ['(i2,', 'i7) ']
    print parts, one, one

    do i = 1, 3
      write (*, '(i2)', advance='no') i*one
    end do
    write (*, '(t12, a)') 'end'
    flush (output_unit)

    p = point(7*one, [1d0, 2d0], 'abc')
    print *, p, [shape(p, .true., [p, p], (1, 2))]
    print '(i3, 2f5.1, a4)', [p, p]

    write (int(6*one, 8), '(i2)', iostat=status) one
    print *, status
    write (*, '(i2)', iostat=status) 1.5*one, 'text'
    print *, status
    layout = '(q2)'
    write (*, layout, err=20) one
    print *, 'no error'
20  print *, 'done'
  end subroutine
end module

include "inputs/compare.inc"
