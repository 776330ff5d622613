! An array is reduced element by element, whatever its kind and the construct.
! RUN: %fc -fdo-concurrent-to-openmp=device %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

program reductions
  use checks
  implicit none
  type :: span
    integer :: low, high
  end type
  !$omp declare reduction(widen:span:omp_out = span(min(omp_out%low, omp_in%low), max(omp_out%high, omp_in%high))) &
  !$omp initializer(omp_priv = span(1000, 0))
  integer :: i, bins(5), table(3, 2), total
  real(8), allocatable :: peaks(:)
  logical :: all_small(2)
  complex :: phases(2)
  type(span) :: spans(2)
  real :: least

  bins = 1
  allocate (peaks(0:1), source=-1d0)
  all_small = .true.
  phases = 0
  total = 0
  !$omp target teams distribute parallel do num_teams(2) &
  !$omp reduction(+:bins, phases, total) reduction(max:peaks) reduction(.and.:all_small)
  do i = 1, 200
    bins(1 + mod(i, 5)) = bins(1 + mod(i, 5)) + 1 + away()
    peaks(mod(i, 2)) = max(peaks(mod(i, 2)), real(i, 8))
    all_small = all_small .and. [i < 300, i < 100]
    phases(2) = phases(2) + (1, 2)
    total = total + i
  end do
  call expect('arrays beside a scalar', all(bins == 41) .and. all(peaks == [200, 199]) .and. total == 20100)
  call expect('logical and complex', all(all_small .eqv. [.true., .false.]) .and. all(phases == [(0, 0), (200, 400)]))

  ! The teams' totals meet in a tree, while other teams take turns with their arrays.
  !$omp target teams distribute parallel do reduction(+:phases, total)
  do i = 1, 100
    phases(1) = phases(1) + (1, 2)
    total = total + 1 + away()
  end do
  call expect('many teams', phases(1) == (100, 200) .and. total == 20200)

  table = 0
  call count_in(table(2, :))
  call expect('a dummy that is not contiguous', all(table(2, :) == 25) .and. sum(table) == 50)

  spans = span(1000, 0)
  !$omp target parallel do simd num_threads(6) reduction(widen:spans)
  do i = 1, 20
    spans(1 + mod(i, 2)) = span(min(spans(1 + mod(i, 2))%low, i), max(spans(1 + mod(i, 2))%high, i + away()))
  end do
  call expect('a declared reduction', all(spans%low == [2, 1]) .and. all(spans%high == [20, 19]))

  call reduce_sections()

  least = 5000
  do concurrent(i=1:100) reduce(min:least)
    least = min(least, 3.0 + abs(i - 77))
  end do
  call expect('do concurrent', least == 3)
  print '(a)', 'PASS'

contains

  ! Only the sections are on the device.
  subroutine reduce_sections()
    integer, save :: counts(20000)
    type(span), save :: ranges(9000)
    integer :: i
    counts = 1
    ranges = span(5, 5)
    !$omp target teams distribute parallel do num_teams(2) num_threads(2) &
    !$omp map(counts(2:3), ranges(2:3)) reduction(+:counts(2:3)) reduction(widen:ranges(2:3))
    do i = 1, 10
      counts(2:3) = counts(2:3) + [1, 2] + away()
      ranges(2) = span(min(ranges(2)%low, i), max(ranges(2)%high, i))
    end do
    call expect('sections', all(counts(1:4) == [1, 11, 21, 1]) .and. all(ranges(1:3)%high == [5, 10, 5]))

    bins = 0
    !$omp target
    !$omp parallel
    !$omp sections reduction(+:bins)
    bins(1) = bins(1) + 1 + away()
    !$omp section
    bins(1:2) = bins(1:2) + 2
    !$omp end sections
    !$omp end parallel
    !$omp end target
    call expect('a sections construct', all(bins == [3, 2, 0, 0, 0]))
  end subroutine

  subroutine count_in(halves)
    integer :: halves(:), i
    !$omp target teams loop reduction(+:halves)
    do i = 1, 50
      halves(1 + mod(i, 2)) = halves(1 + mod(i, 2)) + 1 + away()
    end do
  end subroutine
end program
