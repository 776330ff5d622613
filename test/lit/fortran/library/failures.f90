! What the library cannot do on a GPU, or finds wrong, ends the kernel with a message.
! REQUIRES: gpu
! RUN: %fc %s -o %t && %run %t 0
! RUN: not --crash %run %t 1 2>&1 | FileCheck %s --check-prefix=FINAL
! RUN: not --crash %run %t 2 2>&1 | FileCheck %s --check-prefix=ASSIGNMENT
! RUN: not --crash %run %t 3 2>&1 | FileCheck %s --check-prefix=OUTPUT
! RUN: not --crash env LIBOMPTARGET_HEAP_SIZE=65536 %run %t 4 2>&1 | FileCheck %s --check-prefix=HEAP
! RUN: not --crash %run %t 5 2>&1 | FileCheck %s --check-prefix=DIM
! FINAL: error: a kernel on a GPU cannot call a FINAL procedure
! ASSIGNMENT: error: {{.*}} component has a defined assignment
! OUTPUT: error: a kernel cannot print with a defined output procedure
! HEAP: error: {{.*}} raise LIBOMPTARGET_HEAP_SIZE
! DIM: error: DIM is not a dimension of the array

module special
  implicit none
  type finalized
    integer :: n = 0
  contains
    final :: finish
  end type
  type custom
    integer :: n = 0
  contains
    procedure :: copy, show
    generic :: assignment(=) => copy
    generic :: write (formatted) => show
  end type
  type holder
    type(custom) :: part
  end type
contains
  subroutine finish(it)
    type(finalized) :: it
  end subroutine

  elemental subroutine copy(to, from)
    class(custom), intent(inout) :: to
    class(custom), intent(in) :: from
  end subroutine

  subroutine show(it, unit, style, widths, status, message)
    class(custom), intent(in) :: it
    integer, intent(in) :: unit, widths(:)
    character(*), intent(in) :: style
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    status = 0
  end subroutine

  subroutine try(way)
    !$omp declare target
    integer, value :: way
    type(finalized), allocatable :: temporary
    type(holder) :: a, b
    if (way == 1) allocate (temporary)
    if (way == 2) a = b
    if (way == 3) print *, a
    if (way == 4) print *, spread(way, 1, 9999*way)
    if (way == 5) print *, spread(way, way, 2)
  end subroutine
end module

program failures
  use special
  implicit none
  character :: word
  integer :: way
  call get_command_argument(1, word)
  read (word, *) way
  !$omp target
  call try(way)
  !$omp end target
end program
