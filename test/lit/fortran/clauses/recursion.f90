! A call that is given one of a team's variables changes another of them.
! RUN: %fc -O3 %s -o %t && %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

module descents
contains
  recursive subroutine descend(total, calls, depth)
    integer :: total, calls(:), depth
    if (depth > 0) call descend(total, calls, depth - 1)
    !$omp parallel
    !$omp single
    total = total + 1
    !$omp atomic
    calls(1) = calls(1) + 1
    !$omp end single
    !$omp end parallel
  end subroutine
end module

program recursion
  use checks
  use descents
  integer :: total, calls(1), depth, i
  total = 0
  calls = 0
  depth = 2 + command_argument_count()
  !$omp target teams distribute reduction(+:total)
  do i = 1, 1
    call descend(total, calls, depth + away())
  end do
  call expect('both are counted', total == 3 .and. calls(1) == 3)
  print '(a)', 'PASS'
end program
