! A derived type brings its allocatable components, and its pointers follow their targets.
! RUN: %fc %s -o %t && env GANTRY_CHECK=1 %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! CHECK: PASS
include '../inputs/checks.inc'

module shapes
  implicit none
  type :: row
    integer, allocatable :: cells(:)
  end type
  type :: point
    integer :: x, y
  end type
  type :: table
    integer :: count
    type(row) :: heading
    type(row), allocatable :: rows(:)
    type(point), allocatable :: corners(:), others(:)
    real, allocatable :: weights(:, :), unused(:)
    integer, pointer :: marks(:) => null()
  end type
  type :: window
    integer :: first, last
    integer, pointer :: view(:)
  end type
  type :: node
    integer :: value
    type(node), allocatable :: next
  end type
end module

program derived_types
  use checks
  use shapes
  implicit none
  type(table) :: sheet

  call fill()
  call whole()
  call components()
  call pointers()
  call polymorphic(sheet)
  call mappers()
  call list()
  print '(a)', 'PASS'

contains

  subroutine fill()
    integer :: i
    sheet = table(3, row([7, 8]), [(row([i, i]), i=1, 3)], [point(1, 2)], [point(0, 0)], null(), null())
    allocate (sheet%weights(0:1, 3), source=1.0)
  end subroutine

  integer function total(of)
    type(table) :: of
    integer :: i
    !$omp declare target
    total = sum(of%heading%cells) + sum([(sum(of%rows(i)%cells), i=1, of%count)]) + away()
    if (allocated(of%unused) .or. associated(of%marks)) total = -1
  end function

  subroutine whole()
    !$omp target
    sheet%rows(2)%cells(1) = total(sheet)
    sheet%others = sheet%corners
    !$omp end target
    call expect('every level comes and goes', all(sheet%rows(2)%cells == [27, 2]) .and. sheet%others(1)%y == 2)
    sheet%others = [sheet%others, sheet%corners]
    !$omp target enter data map(to: sheet)
    !$omp target
    sheet%weights(0, :) = 2 + away()
    !$omp end target
    call expect('a present component stays', all(sheet%weights == 1))
    !$omp target update from(sheet%weights(0, 2:))
    call expect('a section of it', all(sheet%weights(0, :) == [1, 2, 2]) .and. all(sheet%weights(1, :) == 1))
    !$omp target exit data map(from: sheet)
    call expect('exit data', all(sheet%weights(0, :) == 2))
  end subroutine

  subroutine components()
    call fill()
    !$omp target map(to: sheet%heading%cells) map(from: sheet%rows(3)%cells)
    sheet%rows(3)%cells(:) = sheet%heading%cells + sheet%count + away()
    !$omp end target
    call expect('some components', all(sheet%rows(3)%cells == [10, 11]))
    !$omp target enter data map(to: sheet%weights)
    !$omp target enter data map(to: sheet%heading%cells)
    !$omp target
    sheet%weights = sheet%heading%cells(sheet%count - 1) + away()
    !$omp end target
    !$omp target exit data map(from: sheet%weights) map(delete: sheet%heading%cells)
    call expect('components without their parent', all(sheet%weights == 8))
  end subroutine

  subroutine pointers()
    integer, target :: first(3), second(5)
    first = 0
    second = 0
    !$omp target data map(first, second) map(to: sheet%marks)
    sheet%marks => first
    call mark()
    sheet%marks(4:) => second(1:5:2)
    call mark()
    nullify (sheet%marks)
    !$omp end target data
    call expect('a pointer that moves', all(first == [1, 0, 0]) .and. all(second == [4, 0, 0, 0, 0]))
  end subroutine

  subroutine mark()
    !$omp target
    sheet%marks(lbound(sheet%marks, 1)) = lbound(sheet%marks, 1) + away()
    !$omp end target
  end subroutine

  subroutine polymorphic(self)
    class(table) :: self
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, self%count
      self%weights(1, i) = i + away()
    end do
    call expect('a passed object', all(self%weights(1, :) == [1, 2, 3]))
  end subroutine

  subroutine mappers()
    !$omp declare mapper(window :: w) map(to: w%first, w%last) map(w%view(w%first:w%last))
    integer, target :: left(4), right(4)
    type(window) :: windows(2)
    integer :: i
    left = 0
    right = 0
    windows = [window(1, 2, left), window(3, 4, right)]
    !$omp target map(windows)
    do i = 1, 2
      windows(i)%view(windows(i)%first:windows(i)%last) = i + away()
    end do
    !$omp end target
    call expect('a mapper', all(left == [1, 1, 0, 0]) .and. all(right == [0, 0, 2, 2]))
  end subroutine

  subroutine list()
    type(node) :: head
    allocate (head%next)
    allocate (head%next%next)
    head%next%next%value = 5
    !$omp target map(head)
    head%next%value = merge(-1, head%next%next%value, allocated(head%next%next%next)) + away()
    !$omp end target
    call expect('a recursive type', head%next%value == 5)
  end subroutine
end program
