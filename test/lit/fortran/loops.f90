! Each kind of loop, reductions, and serial code round parallel regions.
! RUN: %fc %s -o %t && env OMP_NUM_THREADS=3 %run %t | FileCheck %s
! RUN: %if gpu %{ %fc -g %s -o %t.debug && %run %t.debug | FileCheck %s %}
! CHECK: PASS

module loops_orphan
  implicit none
contains
  subroutine count_up(values, n)
    !$omp declare target
    integer :: n, values(n), i
    !$omp parallel do
    do i = 1, n
      values(i) = values(i) + i
    end do
  end subroutine
end module

program loops
  use loops_orphan
  use omp_lib
  implicit none

  call combined(0)
  call combined(1)
  call combined(1000)
  call whole_teams()
  call wide_and_backwards()
  call reductions(777)
  call serial_code_in_distribute(9, 200)
  call serial_code_in_target()
  call barrier_after_a_loop()
  print '(a)', 'PASS'

contains

  include "expect.inc"

  subroutine combined(n)
    integer, intent(in) :: n
    integer :: visits(0:n + 1), i
    visits = 0
    !$omp target teams distribute parallel do map(tofrom: visits)
    do i = 1, n
      visits(i) = visits(i) + 1
    end do
    !$omp target teams distribute parallel do num_teams(3) thread_limit(40) map(tofrom: visits)
    do i = 1, n
      visits(i) = visits(i) + 10
    end do
    !$omp target parallel do map(tofrom: visits)
    do i = 1, n
      visits(i) = visits(i) + 100
    end do
    !$omp target teams distribute num_teams(4) map(tofrom: visits)
    do i = 1, n
      visits(i) = visits(i) + 1000
    end do
    call expect('each iteration runs once', all(visits(1:n) == 1111) .and. sum(visits) == 1111*n)
  end subroutine

  ! In a kernel with serial code, one warp of the 64 threads would be kept for that.
  subroutine whole_teams()
    real(8), allocatable :: x(:, :)
    integer :: threads, i, j
    allocate (x(10, 20), source=1d0)
    threads = 0
    !$omp target teams distribute parallel do collapse(2) thread_limit(64) reduction(max: threads)
    do j = 1, 20
      do i = 1, 10
        x(i, j) = 2*x(i, j)
        threads = omp_get_num_threads()
      end do
    end do
    call expect('a combined loop has no serial code', (threads == 64 .or. threads <= 3) .and. all(x == 2))
  end subroutine

  subroutine wide_and_backwards()
    integer(8) :: i, total
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 5000000299_8, 5000000000_8, -3
      total = total + i
    end do
    call expect('a 64-bit loop that counts down', total == 500000000000_8 + 100*299 - 3*4950)
  end subroutine

  subroutine reductions(n)
    integer, intent(in) :: n
    real(8), allocatable :: x(:)
    real(8) :: total
    integer :: i, highest
    logical :: all_positive
    x = [(real(i, 8), i=1, n)]
    total = 5
    highest = -1
    all_positive = .true.
    !$omp target teams distribute parallel do reduction(+: total) reduction(max: highest) &
    !$omp   reduction(.and.: all_positive)
    do i = 1, n
      total = total + x(i)
      highest = max(highest, mod(i*7, 100))
      all_positive = all_positive .and. x(i) /= 400
    end do
    call expect('three reductions at once', total == 5 + n*(n + 1)/2 .and. highest == 99 .and. .not. all_positive)

    total = 0
    !$omp target parallel do reduction(+: total) num_threads(33)
    do i = 1, n
      total = total + x(i)
    end do
    call expect('within one team', total == n*(n + 1)/2)

    total = 0
    !$omp target teams distribute reduction(+: total) num_teams(20)
    do i = 1, n
      total = total + x(i)
    end do
    call expect('across teams alone', total == n*(n + 1)/2)
  end subroutine

  subroutine serial_code_in_distribute(rows, columns)
    integer, intent(in) :: rows, columns
    integer :: matrix(columns, rows), sums(rows), threads(rows), row_sum, i, j
    matrix = reshape([((i*j, i=1, columns), j=1, rows)], shape(matrix))
    sums = 1
    !$omp target teams distribute private(row_sum) map(to: matrix) map(tofrom: sums) map(from: threads) &
    !$omp thread_limit(128)
    do j = 1, rows
      row_sum = 0
      !$omp parallel do reduction(+: row_sum)
      do i = 1, columns
        row_sum = row_sum + matrix(i, j)
        if (i == 1) threads(j) = omp_get_num_threads()
      end do
      sums(j) = sums(j) + row_sum
    end do
    call expect('one thread runs the serial code', all([(sums(j) == 1 + j*columns*(columns + 1)/2, j=1, rows)]))
    call expect('and a team the parallel region', all(threads > 1))

    row_sum = 0
    !$omp target teams distribute reduction(+: row_sum) num_teams(2) map(to: matrix)
    do j = 1, rows
      !$omp parallel do reduction(+: row_sum)
      do i = 1, columns
        row_sum = row_sum + matrix(i, j)
      end do
    end do
    call expect('a reduction at both levels', row_sum == sum(matrix))
  end subroutine

  subroutine serial_code_in_target()
    integer :: values(150), offset, threads, i
    values = 0
    offset = 3
    !$omp target map(tofrom: values) map(from: threads)
    offset = offset + 4
    values(1) = values(1) + 1
    !$omp parallel do
    do i = 2, 150
      values(i) = offset
      if (i == 2) threads = omp_get_num_threads()
    end do
    call count_up(values, 150)
    !$omp end target
    call expect('workers see the serial variables', values(1) == 2 .and. all([(values(i) == 7 + i, i=2, 150)]))
    call expect('and there are workers', threads > 1)
  end subroutine

  subroutine barrier_after_a_loop()
    integer :: first(500), second(500), i
    first = 0
    !$omp target parallel map(to: first) map(from: second)
    !$omp do
    do i = 1, 500
      first(i) = i
    end do
    !$omp do
    do i = 1, 500
      second(i) = first(501 - i)
    end do
    !$omp end target parallel
    call expect('a loop ends in a barrier', all([(second(i) == 501 - i, i=1, 500)]))
  end subroutine
end program
