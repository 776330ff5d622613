! ALLOCATE, pointers, and derived types that own memory.
! The CPU device has flang's own library, which leaks the components of its temporary in `many(:2) = many(2:)`.
! UNSUPPORTED: host && asan
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
  type plain
    integer :: n = 3
    real :: x(2) = [1, 2]
  end type
  type, extends(plain) :: named
    character(3) :: name = 'abc'
  end type
  type bag
    type(plain) :: fixed(2)
    integer, allocatable :: values(:)
    character(:), allocatable :: label
    real, pointer :: link(:) => null()
  end type
  type tree
    type(bag) :: own
    type(tree), allocatable :: children(:)
  end type
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    call allocatables(one)
    call pointers(one)
    call components(one)
    call classes(one)
  end subroutine

  subroutine allocatables(one)
    !$omp declare target
    integer :: one, status
    integer, allocatable :: a(:), b(:), c(:, :)
    character(:), allocatable :: text, words(:)
    character(4), allocatable :: fixed(:)
    character(60) :: message
    allocate (a(-1:one), source=7)
    allocate (b, source=a)
    allocate (c(0:one, 5:4), stat=status)
    print *, status, lbound(b), b, shape(c), lbound(c), allocated(c)
    message = ''
    allocate (a(9), stat=status, errmsg=message)
    print *, status, size(a), message /= ''
    deallocate (b, c, stat=status)
    deallocate (b, stat=status)
    print *, status, allocated(b)
    allocate (c(2_8**28*one, 2_8**28), stat=status)
    print *, status, allocated(c)
    allocate (b, mold=a)
    a = [a, one, a(:0)]
    call move_alloc(a, b)
    print *, allocated(a), lbound(b), b
    b = b(5:2:-one)
    print *, b
    allocate (character(2*one) :: text)
    text(:) = 'long'
    words = [text, 'xy']
    fixed = words
    words = words//'!'
    print *, text, len(words), words, fixed
  end subroutine

  subroutine pointers(one)
    !$omp declare target
    integer :: one
    real, target :: grid(2, 3)
    real, pointer :: p(:), q(:), square(:, :)
    type(plain), pointer :: single
    p => grid(one, :)
    print *, associated(p), associated(p, grid(1, :)), associated(p, grid(2, :))
    print *, associated(p, grid(1, :2)), associated(p, grid(:, 1))
    p => grid(1, one:0)
    nullify (q)
    print *, associated(p, grid(1, one:0)), associated(p, q), associated(q, p)
    allocate (p(4*one), source=[1., 2., 3., 4.])
    allocate (single)
    q(0:) => p
    square(1:2, 0:1) => p
    print *, associated(q, p), square(2, :), single
    deallocate (q, single)
    print *, associated(q), associated(single)
  end subroutine

  subroutine components(one)
    !$omp declare target
    integer :: one
    type(bag) :: first, second
    type(bag), allocatable :: many(:)
    type(tree) :: root, copy
    first%values = [one, 2]
    first%label = 'first'
    second = first
    first%values(1) = 9
    allocate (many(2 + one))
    print *, second%values, second%label, many(3)%fixed, allocated(many(3)%values), associated(many(2)%link)
    many(2:) = first
    many(2)%values = 5
    many(:2) = many(2:)
    many = [second, many]
    print *, size(many), many(1)%values, many(2)%values, many(3)%values, many(4)%values
    many = cshift(many, one)
    print *, many(4)%values
    call clear(second)

    allocate (root%children(2))
    allocate (root%children(2)%children(one), source=tree(first, null()))
    copy = root
    root%children(2)%children(1)%own%values = 0
    print *, copy%children(2)%children(1)%own%values, allocated(copy%children(1)%children)
    copy = root%children(2)
    print *, size(copy%children), copy%children(1)%own%label
  end subroutine

  subroutine clear(it)
    !$omp declare target
    type(bag), intent(out) :: it
    print *, allocated(it%values), it%fixed(2)%n
  end subroutine

  subroutine classes(one)
    !$omp declare target
    integer :: one
    class(plain), allocatable, target :: a, b(:)
    class(plain), pointer :: p(:), square(:, :)
    type(plain), pointer :: flat(:, :)
    class(*), allocatable :: anything
    allocate (named :: a)
    allocate (b(2*one), source=a)
    p(3:) => b
    select type (p)
    class is (named)
      print *, lbound(p), p(4)%name
    end select
    print *, same_type_as(a, b), extends_type_of(a, plain()), extends_type_of(plain(), a)
    a = plain(one, 0)
    anything = 2.5*one
    print *, a%n, same_type_as(a, b)
    select type (anything)
    type is (real)
      print *, anything
    end select
    square(0:0, 1:2) => b
    flat(0:0, 1:2) => b
    print *, same_type_as(square, b), square(0, 2)%n, flat(0, :)
    deallocate (b, anything)
    print *, same_type_as(a, b)
    allocate (integer(2) :: anything)
    print *, storage_size(anything)
    deallocate (anything)
    allocate (character(3*one) :: anything)
    allocate (named :: p(2))
    allocate (square(1, 2), mold=p(1))
    print *, storage_size(anything), same_type_as(p, square), square(1, 2)%n
    deallocate (p, square)
    print *, same_type_as(p, a)
  end subroutine
end module

include "inputs/compare.inc"
