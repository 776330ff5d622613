! use_device_addr gives each kind of array its device address, and leaves it its shape.
! RUN: %fc %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! CHECK: PASS
include '../inputs/checks.inc'

program device_addresses
  use checks
  use iso_c_binding
  implicit none
  integer, allocatable, target :: deferred(:, :)
  integer, target :: fixed(6), scalar
  integer, pointer :: view(:)
  type(c_ptr) :: wanted(4), raw

  allocate (deferred(0:2, 4), source=1)
  fixed = 1
  view => fixed(2:6:2)
  !$omp target data map(deferred, fixed, scalar)
  wanted = [mapped(c_loc(deferred)), mapped(c_loc(fixed)), mapped(c_loc(fixed(2))), mapped(c_loc(scalar))]
  !$omp target data use_device_addr(deferred, fixed, view, scalar)
  call expect('an allocatable', c_associated(c_loc(deferred), wanted(1)) .and. all(ubound(deferred) == [2, 4]))
  call expect('a fixed array', c_associated(c_loc(fixed), wanted(2)))
  call expect('a pointer', c_associated(c_loc(view(1)), wanted(3)) .and. size(view) == 3)
  call expect('a scalar', c_associated(c_loc(scalar), wanted(4)))
  !$omp target has_device_addr(view, deferred)
  view = 2 + away()
  deferred(0, :) = 3
  !$omp end target
  !$omp end target data
  call dummies(deferred, fixed, fixed)

  raw = c_loc(fixed)
  !$omp target data use_device_ptr(raw)
  call expect('a C pointer', c_associated(raw, wanted(2)))
  !$omp target is_device_ptr(raw)
  block
    integer, pointer :: first
    call c_f_pointer(raw, first)
    first = 4
  end block
  !$omp end target
  !$omp end target data

  !$omp target data use_device_addr(deferred) if (command_argument_count() > 0)
  call expect('under a false condition', .not. c_associated(c_loc(deferred), wanted(1)))
  !$omp end target data
  !$omp end target data
  call expect('what the kernels wrote', all(fixed == [4, 2, 1, 2, 1, 2]) .and. sum(deferred) == 20)
  print '(a)', 'PASS'

contains

  type(c_ptr) function mapped(address)
    type(c_ptr), value :: address
    mapped = omp_get_mapped_ptr(address, omp_get_default_device())
    call expect('it is on a device', c_associated(mapped) .and. .not. c_associated(mapped, address))
  end function

  subroutine dummies(shaped, explicit, sized, absent)
    integer, target :: shaped(:, :), explicit(6), sized(*)
    integer, optional, target :: absent(:)
    !$omp target data map(shaped) use_device_addr(shaped, explicit, sized, absent)
    call expect('assumed shape', c_associated(c_loc(shaped), wanted(1)) .and. size(shaped) == 12)
    call expect('explicit shape', c_associated(c_loc(explicit), wanted(2)))
    call expect('assumed size', c_associated(c_loc(sized), wanted(2)))
    call expect('an absent one', .not. present(absent))
    !$omp end target data
  end subroutine
end program
