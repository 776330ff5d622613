! Each kind of variable reaches a region as the rules say, with or without a clause.
! RUN: %fc %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! CHECK: PASS
include '../inputs/checks.inc'

program variables
  use checks
  implicit none
  character(5) :: word, words(3)
  integer :: numbers(4, 3)

  word = 'hello'
  words = ['one  ', 'two  ', 'three']
  call strings(word, words)
  call expect('strings of assumed length', word == 'jello' .and. all(words == ['one  ', 'three', 'three']))
  call scalars()
  numbers = 1
  call optionals(.false.)
  call optionals(.true., 2, numbers(:, 1), numbers(1:3:2, 2))
  call expect('optional arguments', all(numbers(:, 1) == 2) .and. all(numbers(:, 2) == [2, 1, 2, 1]))
  call assumed_size(numbers, 4)
  call expect('an array of assumed size', all(numbers(:, 3) == [1, 7, 1, 1]))
  call status_and_bounds()
  call other_names()
  call loop_bounds()
  call any_rank(numbers)
  call privates(3)
  print '(a)', 'PASS'

contains

  subroutine strings(text, list)
    character(*) :: text, list(:)
    character :: letter
    character(12) :: long
    character(:), allocatable :: grown
    letter = 'a'
    long = 'a long string'
    grown = 'abc'
    !$omp target
    if (away() == 0) then
      text(1:1) = 'j'
      list(2) = list(3)
      letter = 'b'
      long(3:6) = 'huge'
      grown(len(grown):) = 'z'
    end if
    !$omp end target
    call expect('strings come back', letter == 'b' .and. long == 'a huge strin' .and. grown == 'abz')
  end subroutine

  subroutine scalars()
    integer(1) :: tiny
    logical :: flag
    complex :: narrow
    complex(8) :: wide, total
    tiny = -3
    flag = .true.
    narrow = (1, 2)
    wide = (10, 20)
    !$omp target data map(to: wide)
    wide = (30, 40)
    !$omp target map(from: total)
    total = merge(wide + narrow + tiny, (0d0, 0d0), flag) + away()
    wide = 0
    tiny = 0
    !$omp end target
    !$omp end target data
    call expect('scalars are firstprivate', total == (28, 42) .and. wide == (30, 40) .and. tiny == -3)
  end subroutine

  subroutine optionals(given, scalar, fixed, shaped, deferred)
    logical :: given, seen(4)
    integer, optional :: scalar, fixed(4), shaped(:)
    integer, optional, allocatable :: deferred(:)
    !$omp target
    seen = [present(scalar), present(fixed), present(shaped), present(deferred)]
    if (present(fixed)) fixed = scalar + away()
    if (present(shaped)) shaped = scalar
    if (present(deferred)) deferred = 0
    !$omp end target
    call expect('present', all(seen .eqv. [given, given, given, .false.]))
  end subroutine

  subroutine assumed_size(table, rows)
    integer :: rows, table(rows, *)
    !$omp target data map(table(:, 2:3))
    !$omp target
    table(2, 3) = 7 + away()
    !$omp end target
    !$omp end target data
  end subroutine

  subroutine status_and_bounds()
    integer, allocatable :: none(:), empty(:), some(:, :), single
    integer, pointer :: nowhere(:)
    integer :: seen(7)
    nullify (nowhere)
    allocate (empty(0), some(-2:3, 5:6), single)
    !$omp target map(none, nowhere, empty)
    seen = [merge(1, 0, [allocated(none), associated(nowhere), allocated(empty)]), lbound(some), ubound(some)]
    single = 4 + away()
    !$omp end target
    call expect('status and bounds', all(seen == [0, 0, 1, -2, 5, 3, 6]) .and. single == 4)
  end subroutine

  subroutine other_names()
    integer :: line(6), shared(3), last
    integer :: whole(4), half(2), shifted(0:1)
    common/block/shared, last
    equivalence(whole(3), half)
    line = [1, 2, 3, 4, 5, 6]
    associate (front => line(1:5), back => line(2:6))
      !$omp target map(line)
      back = front + away()
      !$omp end target
    end associate
    associate (front => shifted)
      front = 0
    end associate
    associate (front => line)
      call expect('a name with new bounds', lbound(front, 1) == 1)
    end associate
    call expect('associate names overlap', all(line == [1, 1, 2, 3, 4, 5]))
    shared = 1
    !$omp target map(/block/)
    last = sum(shared) + away()
    !$omp end target
    call expect('a common block', last == 3)
    whole = 1
    !$omp target
    half = whole(1:2) + 1 + away()
    whole(1) = whole(3)
    !$omp end target
    call expect('an equivalence', all(whole == [2, 1, 2, 2]))
  end subroutine

  subroutine loop_bounds()
    type :: grid
      integer :: first = 1
      integer, allocatable :: lasts(:)
    end type
    type(grid) :: mesh
    integer :: step, i, visits(12)
    mesh%lasts = [2, 3]
    step = 1
    visits = 0
    !$omp target data map(mesh, step)
    !$omp target map(step)
    mesh%first = 2
    mesh%lasts(2) = 9
    step = 3
    !$omp end target
    !$omp target teams distribute parallel do map(step)
    do i = mesh%first, mesh%lasts(size(mesh%lasts)) + 1, step
      visits(i) = 1 + away()
    end do
    !$omp end target data
    call expect('the bounds of a loop are the device''s', all(visits([2, 5, 8]) == 1) .and. sum(visits) == 3)
  end subroutine

  subroutine any_rank(array)
    integer :: array(..)
    select rank (array)
    rank (2)
      !$omp target map(array)
      array(2, 2) = 8 + away()
      !$omp end target
      call expect('a selected rank', array(2, 2) == 8)
    end select
  end subroutine

  subroutine enter(array)
    integer :: array(:)
    !$omp target enter data map(to: array)
  end subroutine

  subroutine leave(array)
    integer :: array(:)
    !$omp target exit data map(delete: array)
  end subroutine

  subroutine privates(n)
    type :: counted
      integer :: count = 9
    end type
    integer :: n, automatic(n), fixed(2), scalar, seen(6)
    integer, allocatable :: deferred(:)
    type(counted) :: record
    character(3) :: text
    automatic = 1
    fixed = 2
    scalar = 3
    deferred = [4, 4]
    record%count = 0
    text = 'abc'
    call enter(automatic)
    automatic = 5
    !$omp target firstprivate(automatic, scalar, deferred, text) private(fixed, record) map(from: seen)
    fixed = away()
    deferred = [deferred, 1]
    seen = [sum(automatic), scalar, sum(deferred), sum(fixed), record%count, index(text, 'c')]
    automatic = 0
    text = ''
    !$omp end target
    call leave(automatic)
    call expect('private copies', all(seen == [15, 3, 9, 0, 9, 3]))
    call expect('their originals', all(automatic == 5) .and. all(fixed == 2) .and. size(deferred) == 2 &
                .and. text == 'abc')
  end subroutine
end program
