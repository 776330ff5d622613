! What threads share, and what each has of its own.
! RUN: %fc %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

program sharing
  use checks
  implicit none
  type :: counted
    integer :: count = 9
  end type
  type(counted) :: record
  integer :: i, total, temporary, ticket, results(96), pair(2)
  complex :: narrow
  complex(8) :: wide

  total = 0
  !$omp target teams distribute parallel do num_teams(2) map(total)
  do i = 1, 96
    !$omp critical
    total = total + i + away()
    !$omp end critical
    !$omp critical(named)
    results(1) = i
    !$omp end critical(named)
  end do
  call expect('critical', total == 4656)

  !$omp target teams distribute parallel do
  do i = 1, 96
    temporary = i
    results(i) = away()
    results(i) = results(i) + slowly(temporary)
  end do
  call expect('a temporary that no clause names', all(results == [(i, i=1, 96)]))

  ticket = 0
  !$omp target teams distribute parallel do num_teams(2) private(temporary)
  do i = 1, 96
    !$omp atomic capture
    ticket = ticket + 1
    temporary = ticket
    !$omp end atomic
    results(i) = temporary + away()
  end do
  call expect('an unmapped scalar that teams count on', sum(results) == 4656 .and. ticket == 0)

  narrow = 0
  wide = 0
  !$omp target teams distribute parallel do num_teams(2) map(narrow, wide)
  do i = 1, 96
    !$omp atomic
    narrow = narrow + cmplx(1, 2 + away())
    !$omp atomic
    wide = wide + (3, 4)
  end do
  call expect('atomics on complex numbers', narrow == (96, 192) .and. wide == (288, 384))

  results = 0
  record%count = 0
  !$omp target parallel num_threads(4) private(record, pair)
  !$omp single
  pair = [20, 30] + away()
  !$omp end single copyprivate(pair)
  results(1 + omp_get_thread_num()) = record%count + sum(pair)
  !$omp end target parallel
  call expect('default values and copyprivate', all(results(1:4) == 59))

  call with_scratch(2000)
  print '(a)', 'PASS'

contains

  integer function slowly(value)
    integer, volatile :: value
    !$omp declare target
    slowly = value + value - value
  end function

  ! Together the threads' arrays would be larger than the heap.
  subroutine with_scratch(n)
    integer :: n, i
    real(8) :: scratch(n*10)
    !$omp target teams distribute parallel do private(scratch)
    do i = 1, 96
      scratch(i) = i
      scratch(size(scratch) - i) = away()
      results(i) = scratch(i) + scratch(n*10 - i)
    end do
    call expect('a private automatic array', all(results == [(i, i=1, 96)]))
  end subroutine
end program
