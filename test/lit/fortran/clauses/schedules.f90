! The clauses that say which thread and which team runs an iteration, and in what order.
! RUN: %fc %s -o %t && env OMP_NUM_THREADS=8 %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

program schedules
  use checks
  implicit none
  integer, parameter :: n = 48
  integer :: owner(n), i, chunk, filled, slot, counts(2)

  chunk = 4 + command_argument_count()
  !$omp target parallel do num_threads(2) schedule(static, chunk)
  do i = 1, n
    owner(i) = omp_get_thread_num() + away()
  end do
  call expect('static with a chunk', all(owner == [(mod((i - 1)/4, 2), i=1, n)]))

  !$omp target parallel do num_threads(3) schedule(static)
  do i = n, 1, -1
    owner(i) = omp_get_thread_num() + away()
  end do
  call expect('static', all(owner == [((n - i)/16, i=1, n)]))

  !$omp target parallel do num_threads(5) schedule(dynamic, 6)
  do i = 1, n
    owner(i) = omp_get_thread_num() + away()
  end do
  call expect('dynamic', all([(owner(i) == owner(i - mod(i - 1, 6)), i=1, n)]) .and. maxval(owner) < 5)

  !$omp target teams distribute parallel do num_teams(3) dist_schedule(static, 5)
  do i = 1, n
    owner(i) = omp_get_team_num() + away()
  end do
  call expect('dist_schedule', all(owner == [(mod((i - 1)/5, 3), i=1, n)]))

  !$omp target teams distribute parallel do num_teams(1) thread_limit(chunk - 2)
  do i = 1, n
    owner(i) = omp_get_num_threads() + away()
  end do
  call expect('thread_limit on teams', maxval(owner) <= 2)

  !$omp target thread_limit(3) map(from: counts)
  !$omp parallel
  !$omp master
  counts(1) = omp_get_num_threads() + away()
  !$omp end master
  !$omp end parallel
  !$omp end target
  call expect('thread_limit on target', counts(1) <= 3)

  counts = 0
  !$omp target teams num_teams(chunk) reduction(+:counts)
  counts = counts + [1 + away(), omp_get_num_teams()]
  !$omp end target teams
  call expect('num_teams', all(counts == [4, 16]))

  filled = 0
  !$omp target parallel do ordered num_threads(20) schedule(guided) map(filled)
  do i = 1, n
    !$omp ordered
    filled = filled + 1
    owner(filled) = i + away()
    !$omp end ordered
  end do
  call expect('ordered', all(owner == [(i, i=1, n)]))

  slot = 10
  !$omp target map(slot)
  !$omp parallel do num_threads(7) linear(slot:2)
  do i = 1, n
    slot = slot + 2
    owner(i) = slot + away()
  end do
  !$omp end target
  call expect('linear', all(owner == [(10 + 2*i, i=1, n)]) .and. slot == 10 + 2*n)

  owner = 0
  !$omp target parallel num_threads(4) private(chunk)
  do chunk = 1, 2
    !$omp loop
    do i = 1, n
      owner(i) = owner(i) + 1 + away()
    end do
  end do
  !$omp end target parallel
  call expect('a loop that is bound to the region round it', all(owner == 2))

  !$omp target map(from: slot)
  !$omp loop
  do i = 1, n, 5
    owner(i) = 0
  end do
  slot = i + away()
  !$omp end target
  call expect('the variable of a loop construct keeps its last value', slot == 51)
  print '(a)', 'PASS'
end program
