! Allocatable arrays, sections, pointers, derived types and module variables.
! RUN: %fc %s -o %t && env GANTRY_CHECK=1 %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! CHECK: PASS

module data_state
  implicit none
  real(8) :: factor = 2
  !$omp declare target(factor)

  type :: point
    real :: x, y
    integer :: tags(3)
  end type

  type :: field
    integer :: count
    real(8), allocatable :: values(:)
  end type

contains

  real(8) function scaled(value)
    !$omp declare target
    real(8), value :: value
    scaled = factor*value
  end function
end module

program data
  use data_state
  use omp_lib
  implicit none

  call on_a_device()
  call allocatables()
  call sections()
  call dummy_arguments()
  call derived_types()
  call resident_data()
  call module_variables()
  print '(a)', 'PASS'

contains

  include "expect.inc"

  subroutine on_a_device()
    logical :: on_host
    on_host = .true.
    !$omp target map(from: on_host)
    on_host = omp_is_initial_device()
    !$omp end target
    call expect('the region runs on a device', .not. on_host)
  end subroutine

  subroutine allocatables()
    integer, allocatable :: grid(:, :)
    integer :: i, j, width
    ! The second allocation has other bounds, and may have the first one's address.
    do width = 5, 9, 4
      allocate (grid(-2:width, 0:3))
      !$omp target teams distribute parallel do collapse(2) map(from: grid)
      do j = 0, 3
        do i = -2, width
          grid(i, j) = 100*j + i + lbound(grid, 1) + size(grid, 2)
        end do
      end do
      call expect('bounds travel with an allocatable', &
                  all([((grid(i, j) == 100*j + i + 2, i=-2, width), j=0, 3)]))
      deallocate (grid)
    end do
  end subroutine

  subroutine sections()
    integer, allocatable :: line(:)
    integer :: plate(4, 6), i, j
    allocate (line(100), source=1)
    !$omp target teams distribute parallel do map(tofrom: line(31:60))
    do i = 31, 60
      line(i) = line(i) + i
    end do
    call expect('a section of an allocatable', all([(line(i) == merge(1 + i, 1, i > 30 .and. i <= 60), i=1, 100)]))

    plate = 7
    !$omp target map(from: plate(:, 3:4))
    do j = 3, 4
      plate(:, j) = j
    end do
    !$omp end target
    call expect('whole columns', all(plate(:, 3) == 3) .and. all(plate(:, 4) == 4) .and. sum(plate) == 16*7 + 28)
  end subroutine

  subroutine add_to(shaped, explicit, count)
    integer, intent(in) :: count
    real, intent(inout) :: shaped(:)
    real, intent(in) :: explicit(count)
    integer :: i
    !$omp target teams distribute parallel do map(tofrom: shaped) map(to: explicit)
    do i = 1, count
      shaped(i) = shaped(i) + explicit(i)
    end do
  end subroutine

  subroutine dummy_arguments()
    real, target :: numbers(50)
    real, pointer :: part(:)
    integer :: i
    numbers = 1
    call add_to(numbers(11:30), [(real(i), i=1, 20)], 20)
    call expect('assumed and explicit shapes', sum(numbers) == 50 + 210)

    part => numbers(41:50)
    !$omp target map(tofrom: part)
    part(2) = -5
    !$omp end target
    call expect('a pointer to a section', numbers(42) == -5 .and. associated(part, numbers(41:50)))
  end subroutine

  subroutine derived_types()
    type(point) :: points(10)
    type(field) :: f
    integer :: i
    points = point(1, 2, [3, 4, 5])
    !$omp target teams distribute parallel do map(tofrom: points)
    do i = 1, 10
      points(i)%x = points(i)%y*i
      points(i)%tags(2) = points(i)%tags(3) + i
    end do
    call expect('an array of a derived type', all([(points(i)%x == 2*i .and. points(i)%tags(2) == 5 + i, i=1, 10)]))

    f%count = 40
    allocate (f%values(40), source=1d0)
    !$omp target teams distribute parallel do map(to: f%count) map(tofrom: f%values)
    do i = 1, 40
      f%values(i) = f%values(i) + f%count
    end do
    call expect('a component that is named', all(f%values == 41))

    !$omp target map(tofrom: f)
    f%values(7) = 0
    f%count = 39
    !$omp end target
    call expect('a whole variable with its allocatable', f%count == 39 .and. sum(f%values) == 39*41)
  end subroutine

  subroutine resident_data()
    real(8), allocatable :: kept(:)
    integer :: i
    allocate (kept(64), source=1d0)
    !$omp target enter data map(to: kept)
    kept = -1
    !$omp target teams distribute parallel do
    do i = 1, 64
      kept(i) = kept(i) + i
    end do
    call expect('the device has a copy of its own', all(kept == -1))
    !$omp target update from(kept(5:8))
    call expect('an update of a section', all(kept(4:9) == [-1, 6, 7, 8, 9, -1]))
    !$omp target exit data map(from: kept)
    call expect('exit data', all([(kept(i) == 1 + i, i=1, 64)]))
  end subroutine

  subroutine module_variables()
    real(8) :: results(2)
    !$omp target map(tofrom: results)
    results(1) = scaled(5d0)
    !$omp end target
    factor = 3
    !$omp target update to(factor)
    !$omp target map(tofrom: results)
    results(2) = scaled(5d0)
    !$omp end target
    call expect('a module variable and a function', all(results == [10, 15]))
  end subroutine
end program
