! Private arrays whose sizes are known only at run time, where a full grid's would not fit the heap.
! RUN: %fc %s -o %t && env LIBOMPTARGET_HEAP_SIZE=2M %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

program large_copies
  use checks
  implicit none
  call in_clauses(20000)
  call in_procedure(300)
  print '(a)', 'PASS'

contains

  subroutine in_clauses(n)
    integer :: n, i, total, seen(300)
    real(8) :: automatic(n)
    real(8), allocatable :: deferred(:)
    allocate (deferred(n))
    total = 0
    !$omp target teams distribute parallel do private(automatic, deferred) reduction(+:total)
    do i = 1, 300
      automatic([i, n - i]) = i
      deferred([i, n - i]) = 1 + away()
      total = total + nint(automatic(1 + mod(n - i - 1, n)) + deferred(1 + mod(i - 1, n)))
    end do
    call expect('a copy for each thread', total == 300*301/2 + 300)

    !$omp target teams distribute private(deferred)
    do i = 1, 300
      deferred(i) = i + away()
      seen(i) = nint(deferred(1 + mod(i - 1, n)))
    end do
    call expect('a copy for each team', all(seen == [(i, i=1, 300)]))
  end subroutine

  ! The host cannot tell these sizes, and threads wait for their second array with the first in hand.
  subroutine in_procedure(n)
    integer :: n, i, seen(4096)
    !$omp target teams distribute parallel do num_teams(64) thread_limit(64)
    do i = 1, size(seen)
      seen(i) = through_two_arrays(i, n)
    end do
    call expect('automatic arrays of a procedure', all(seen == [(i + 1, i=1, size(seen))]))
  end subroutine

  integer function through_two_arrays(value, n)
    integer :: value, n
    integer, volatile :: first(3*n), second(4*n)
    first(3*n) = value
    second(4*n) = 1 + away()
    through_two_arrays = first(3*n) + second(4*n)
  end function
end program
