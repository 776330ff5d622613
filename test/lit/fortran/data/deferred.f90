! `nowait` and `depend` hold on every device construct, and a deferred one keeps what it was given.
! RUN: %fc %s -o %t && %run %t 2>&1 | FileCheck %s --implicit-check-not=gantry
! CHECK: PASS
include '../inputs/checks.inc'

program deferred
  use checks
  implicit none
  integer :: line(8), scratch(4), gate, round, i
  logical :: is_open

  !$omp parallel num_threads(2)
  !$omp single
  do round = 1, 3
    line = -1
    scratch = 1
    is_open = .false.
    !$omp task depend(out: gate)
    call wait_until_open()
    !$omp end task
    !$omp target enter data map(to: line) nowait depend(in: gate) depend(out: line)
    call add(line(1:7:2), [round, 10])
    !$omp target teams distribute parallel do private(scratch) nowait depend(inout: line)
    do i = 2, 8, 2
      scratch = i
      line(i) = line(i) + sum(scratch) + away()
    end do
    !$omp target update from(line(1:4)) nowait depend(inout: line)
    call overwrite_stack()
    line = 100
    scratch = 2
    !$omp atomic write seq_cst
    is_open = .true.
    !$omp target update from(line(5:5)) depend(in: line)
    call expect('the order', all(line == [110 + round, 108, 110 + round, 116, 110 + round, 100, 100, 100]))
    !$omp target exit data map(from: line) nowait depend(inout: line)
    !$omp taskwait
    call expect('exit data', line(8) == 132)
    call expect('a private array is not mapped', all(scratch == 2))
  end do
  !$omp end single
  !$omp end parallel
  call on_host(command_argument_count() > 0)
  print '(a)', 'PASS'

contains

  subroutine wait_until_open()
    logical :: seen
    do
      !$omp atomic read seq_cst
      seen = is_open
      if (seen) exit
    end do
  end subroutine

  subroutine add(cells, given)
    integer :: cells(:), given(2), amounts(2)
    amounts = given
    !$omp target firstprivate(amounts) nowait depend(inout: line)
    cells = cells + sum(amounts) + away()
    !$omp end target
    amounts = 0
  end subroutine

  subroutine overwrite_stack()
    integer, volatile :: words(2000)
    words = -1
  end subroutine

  subroutine on_host(offloads)
    logical :: offloads
    integer :: i, total
    total = 0
    !$omp target teams distribute parallel do if (offloads) reduction(+:total) firstprivate(scratch) nowait
    do i = 1, 4
      total = total + scratch(i) + away()
      scratch(i) = 0
    end do
    !$omp taskwait
    call expect('a false condition', total == 4008 .and. all(scratch == 2))
  end subroutine
end program
