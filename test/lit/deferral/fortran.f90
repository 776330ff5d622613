! Fortran's regions are deferred too, through procedures, and a timer still sees them finished.
! REQUIRES: gpu, fortran
! UNSUPPORTED: O0, one-apu, two-apus, wrapped, cpu-driver
! RUN: %fc %s -o %t
! RUN: env GANTRY_LOG=trace %run %t 2> %t.log | FileCheck %s --check-prefix=RESULT
! RUN: grep deferred %t.log | FileCheck %s --implicit-check-not=deferred

program main
  use omp_lib
  implicit none
  type grid_type
    real(8), allocatable :: cells(:)
  end type
  real(8), parameter :: seconds = 0.02d0
  real(8), allocatable :: field(:, :)
  type(grid_type) :: grid
  real(8) :: times(0:2), total
  integer :: round, rounds, i

  rounds = 4 + command_argument_count()
  allocate(field(8, 8), grid%cells(8))
  field = 0
  grid%cells = 0
  !$omp target enter data map(to: field, grid, grid%cells)
  print *, 'start'

  ! CHECK: wait for 8 deferred constructs
  ! RESULT: result 640.
  do round = 1, rounds
    call add(field, real(round, 8))
    !$omp target teams distribute parallel do
    do i = 1, 8
      grid%cells(i) = grid%cells(i) + sum(field(:, i))
    end do
  end do
  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, 8
    total = total + sum(field(:, i))
  end do
  print '(a, f5.0)', 'result ', total

  ! CHECK-COUNT-2: wait for 1 deferred constructs
  ! RESULT: result T
  times(0) = omp_get_wtime()
  do round = 1, 2
    call spin()
    !$omp target if(rounds < 0)
    field(1, 1) = 0
    !$omp end target
    times(round) = omp_get_wtime()
  end do
  print '(a, l1)', 'result ', all(times(1:) - times(:1) > 0.75 * seconds)

  ! RESULT: result 160.
  !$omp target exit data map(from: grid%cells)
  print '(a, f5.0)', 'result ', grid%cells(8)

contains

  subroutine add(to, amount)
    real(8), intent(inout) :: to(:, :)
    real(8), intent(in) :: amount
    real(8) :: weights(2)
    integer :: i, j
    weights = [amount, 1d0]
    !$omp target teams distribute parallel do collapse(2) map(to: weights)
    do j = 1, size(to, 2)
      do i = 1, size(to, 1)
        to(i, j) = to(i, j) + weights(1) * weights(2)
      end do
    end do
  end subroutine

  subroutine spin()
    real(8) :: start
    !$omp target private(start)
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + seconds)
    end do
    !$omp end target
  end subroutine
end program
