! Sections and dummy arguments that are not contiguous move their own elements, and no others.
! RUN: %fc %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! RUN: not --crash %run %t gaps 2>&1 | FileCheck %s --check-prefix=GAPS
! CHECK: PASS
! GAPS: 'second' {{.*}} lies between the elements of 'first' {{.*}} map the whole array first
include '../inputs/checks.inc'

program sections
  use checks
  implicit none
  type :: pair
    integer(2) :: tag
    integer :: value
  end type
  integer, target :: grid(6, 5, 4)
  integer :: wanted(6, 5, 4), original(6, 5, 4), i

  original = reshape([(i, i=1, size(grid))], shape(grid))
  grid = original
  if (command_argument_count() > 0) call nested_rows(grid(1, :, 1), grid(2, 1:4, 1))
  call dummies()
  call updates()
  call mapped_sections()
  call random_updates()
  print '(a)', 'PASS'

contains

  subroutine negate(cells)
    integer :: cells(0:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(cells, 2)
      do i = 0, size(cells, 1) - 1
        cells(i, j) = away() - cells(i, j)
      end do
    end do
  end subroutine

  subroutine exchange(first, second)
    integer :: first(:), second(:), kept, i
    !$omp target parallel do private(kept) map(tofrom: first, second)
    do i = 1, size(first)
      kept = first(i)
      first(i) = second(i) + away()
      second(i) = kept
    end do
  end subroutine

  subroutine nested_rows(first, second)
    integer :: first(:), second(:)
    !$omp target data map(first)
    !$omp target
    second = first(1)
    !$omp end target
    !$omp end target data
  end subroutine

  subroutine dummies()
    type(pair) :: pairs(3), others(3)
    wanted = original
    call negate(grid(2:5, 2:4, 3))
    wanted(2:5, 2:4, 3) = -wanted(2:5, 2:4, 3)
    call expect('an interior', all(grid == wanted))
    call negate(grid(6:1:-2, 2, 4:2:-1))
    wanted(6:1:-2, 2, 4:2:-1) = -wanted(6:1:-2, 2, 4:2:-1)
    call expect('steps that run backwards', all(grid == wanted))
    call negate(grid(3:2, :, 1))
    call exchange(grid(1, :, 1), grid(2, :, 1))
    wanted(1:2, :, 1) = wanted(2:1:-1, :, 1)
    call expect('two rows of one matrix', all(grid == wanted))

    !$omp target enter data map(to: grid)
    call negate(grid(:, 5, :))
    call expect('a part of a present array stays there', all(grid == wanted))
    !$omp target exit data map(from: grid)
    wanted(:, 5, :) = -wanted(:, 5, :)
    call expect('and is changed in place', all(grid == wanted))

    pairs = [(pair(i, 10*i), i=1, 3)]
    others = pair(7, 0)
    call exchange(pairs%value, others%value)
    call expect('a component of each element', all(pairs%value == 0) .and. all(pairs%tag == [1, 2, 3]) &
                .and. all(others%value == [10, 20, 30]) .and. all(others%tag == 7))
  end subroutine

  subroutine fill_device(value)
    integer :: value
    !$omp target map(present, alloc: grid)
    grid = value + away()
    !$omp end target
  end subroutine

  subroutine updates()
    integer, allocatable :: cube(:, :, :)
    integer, pointer :: thin(:, :)
    integer :: step
    grid = 0
    wanted = 0
    !$omp target data map(alloc: grid)
    call fill_device(1)
    step = 2
    !$omp target update from(grid(2:5, 2:4, 1), grid(::step, 1, 2:), grid(6, 1:5:step + 1, 4))
    wanted(2:5, 2:4, 1) = 1
    wanted(::2, 1, 2:) = 1
    wanted(6, 1:5:3, 4) = 1
    call expect('updates from the device', all(grid == wanted))
    grid = 5
    thin => grid(5:1:-2, 2, :)
    !$omp target update to(thin(:, 2:4:2))
    !$omp target update from(grid)
    wanted = 1
    wanted(5:1:-2, 2, 2:4:2) = 5
    call expect('an update through a pointer', all(grid == wanted))
    !$omp end target data

    allocate (cube(-1:4, 0:4, 2:5), source=original)
    !$omp target data map(to: cube)
    cube = 0
    !$omp target update from(cube(:, 3, 4))
    !$omp end target data
    call expect('a column of an allocatable', &
                all(cube(:, 3, 4) == original(:, 4, 3)) .and. count(cube /= 0) == 6)
  end subroutine

  subroutine mapped_sections()
    grid = 0
    !$omp target data map(from: grid(2:5, 2:3, 2))
    !$omp target
    grid(2:5, 2:3, 2) = 1 + away()
    !$omp end target
    grid(6, 2, 2) = 2
    !$omp end target data
    wanted = 0
    wanted(2:5, 2:3, 2) = 1
    wanted(6, 2, 2) = 2
    call expect('the host keeps what lies in the gaps', all(grid == wanted))
    !$omp target map(tofrom: grid(1:5:2, 1, 1))
    grid(1:5:2, 1, 1) = 3 + away()
    !$omp end target
    wanted(1:5:2, 1, 1) = 3
    call expect('a step in a map clause', all(grid == wanted))
  end subroutine

  ! An update is the assignment of that section from the device's copy.
  subroutine random_updates()
    integer :: round, d, lo(3), hi(3), by(3), state
    state = 1
    grid = original
    !$omp target data map(to: grid)
    do round = 1, 60
      do d = 1, 3
        state = mod(state*75 + 74, 65537)
        lo(d) = 1 + mod(state, size(grid, d))
        hi(d) = 1 + mod(state/7, size(grid, d))
        by(d) = (1 + mod(state/49, 3))*merge(1, -1, lo(d) <= hi(d) .or. mod(state, 11) == 0)
      end do
      grid = 0
      wanted = 0
      wanted(lo(1):hi(1):by(1), lo(2):hi(2):by(2), lo(3):hi(3):by(3)) = &
        original(lo(1):hi(1):by(1), lo(2):hi(2):by(2), lo(3):hi(3):by(3))
      !$omp target update from(grid(lo(1):hi(1):by(1), lo(2):hi(2):by(2), lo(3):hi(3):by(3)))
      call expect('a random section', all(grid == wanted))
    end do
    !$omp end target data
  end subroutine
end program
