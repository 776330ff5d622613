! STOP in a kernel ends the program as it does on the host, and a fault loses no text.
! RUN: %fc %s -o %t
! RUN: { %run %t 1 2>&1; echo "status $?"; } | FileCheck %s --check-prefixes=CHECK,PLAIN
! RUN: { %run %t 2 2>&1; echo "status $?"; } | FileCheck %s --check-prefixes=CHECK,CODE
! RUN: { %run %t 3 2>&1; echo "status $?"; } | FileCheck %s --check-prefixes=CHECK,TEXT
! RUN: { %run %t 4 2>&1; echo "status $?"; } | FileCheck %s --check-prefixes=CHECK,QUIET
! RUN: not --crash %run %t 5 2>&1 | FileCheck %s --check-prefixes=CHECK,FORMAT
! RUN: not --crash %run %t 6 2>&1 | FileCheck %s --check-prefixes=CHECK,FATAL
! CHECK: host
! CHECK-NEXT: kernel
! PLAIN: status 0
! CODE-NEXT: ERROR STOP: code 42
! CODE: status 42
! TEXT-NEXT: ERROR STOP: no luck
! TEXT-NOT: no luck
! TEXT: status 1
! QUIET-NEXT: status 3
! FORMAT: stop.f90:[[@LINE+22]]
! FATAL: {{fatal Fortran runtime error|gantry: error: DEALLOCATE}}
! CHECK-NOT: went on

program stops
  implicit none
  character :: word
  integer :: way, i
  integer, pointer :: nothing

  call get_command_argument(1, word)
  read (word, *) way
  print *, 'host'
  !$omp target
  print *, 'kernel'
  !$omp end target
  !$omp target teams distribute parallel do private(nothing)
  do i = 1, 70
    if (way == 1) stop
    if (way == 2 .and. i == 50) error stop 21*way
    if (way == 3) error stop 'no luck'
    if (way == 4) stop 3, quiet=.true.
    if (way == 5 .and. i == 1) print '(i3)', 'text'
    nullify (nothing)
    if (way == 6) deallocate (nothing)
  end do
  print *, 'went on'
end program
