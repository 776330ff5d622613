! A region on present data copies nothing, unless a descriptor has changed.
! RUN: %fc %s -o %t && env LIBOMPTARGET_INFO=32 %run %t 2>&1 | FileCheck %s
! CHECK: steady
! CHECK-NOT: copying
! CHECK: moved
! CHECK: copying 'both%view' {{.*}} to the device
! CHECK-NOT: copying
! CHECK: done
! CHECK: PASS
include '../inputs/checks.inc'

module state
  real, allocatable :: declared(:)
  !$omp declare target(declared)
contains
  real function first_declared()
    !$omp declare target
    first_declared = declared(lbound(declared, 1))
  end function
end module

program descriptors
  use checks
  use state
  use iso_fortran_env
  implicit none
  type :: fields
    real, allocatable :: values(:, :)
    real, pointer :: view(:)
  end type
  type(fields) :: both
  real, allocatable, target :: own(:)
  integer :: round

  allocate (declared(3:4), own(4), both%values(2, 2), source=1.0)
  both%view => own(1:2)
  !$omp target enter data map(to: declared, own, both)
  write (error_unit, *) 'steady'
  do round = 1, 3
    call step(own)
  end do
  both%view => own(3:3)
  write (error_unit, *) 'moved'
  call step(own)
  call step(own)
  write (error_unit, *) 'done'
  !$omp target exit data map(from: own) map(delete: declared, both)
  call expect('the results', all(own == [7, 7, 5, 6]))
  print '(a)', 'PASS'

contains

  subroutine step(shaped)
    real, target :: shaped(:)
    !$omp target map(declared)
    both%view = both%view + both%values(1, 1) + first_declared() + away()
    shaped(4) = shaped(4) + 1
    !$omp end target
  end subroutine
end program
