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
  call in_teams()
  call round_a_task()
  print '(a)', 'PASS'

contains

  subroutine in_teams()
    integer :: i, counted, jumped, temporary, sums(2)
    real(8) :: weight
    sums = 0
    weight = 0
    !$omp target teams distribute num_teams(4) defaultmap(tofrom: scalar)
    do i = 1, 8
      do counted = 1, 3
        !$omp atomic
        sums(1) = sums(1) + counted + away()
      end do
      do jumped = 1, 9
        if (jumped > 4) exit
        !$omp atomic
        weight = weight + jumped
      end do
    end do
    call expect('the variables of sequential loops', sums(1) == 48 .and. weight == 80)

    !$omp target teams loop defaultmap(tofrom: scalar)
    do i = 1, 96
      results(i) = away()
      do counted = 1, 1 + mod(i, 3)
        results(i) = results(i) + slowly(counted)
      end do
    end do
    call expect('those in a loop construct', sum(results) == 32*(1 + 3 + 6))

    !$omp target teams distribute num_teams(4)
    do i = 1, 8
      temporary = i
      !$omp atomic
      sums(2) = sums(2) + 1 + away()
      !$omp atomic
      sums(2) = sums(2) + temporary
    end do
    call expect('a temporary of a team', sums(2) == 44)
  end subroutine

  subroutine round_a_task()
    integer :: line(2), seen
    line = 0
    !$omp target map(from: seen)
    line(1) = 5 + away()
    !$omp task shared(seen)
    block
      integer :: inner
      !$omp parallel num_threads(1)
      inner = line(1)
      seen = inner
      !$omp end parallel
    end block
    !$omp end task
    !$omp end target
    call expect('a copy that a task makes is its own', line(1) == 5 .and. seen == 5)
  end subroutine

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
