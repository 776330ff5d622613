! Where a kernel's lines land among those of other threads and of the host.
! RUN: %fc %s -o %t
! RUN: env GANTRY_PRINTF_BUFFER_SIZE=4096 %run %t threads > %t.out
! RUN: %run %t serial > %t.serial && sort %t.out | diff - <(sort %t.serial)
! RUN: sed -n '1p;$p' %t.out | FileCheck %s --check-prefix=ENDS
! ENDS: before
! ENDS-NEXT: after

! RUN: %run %t inside 2> %t.errors | FileCheck %s --check-prefix=INSIDE --match-full-lines
! INSIDE: host 1
! INSIDE-NEXT: kernel 1
! INSIDE-NEXT: kernel 2
! INSIDE-NEXT: text 2
! INSIDE-NEXT: open, closed
! INSIDE-NEXT: host 3
! INSIDE-NEXT: kernel 3
! RUN: FileCheck %s --check-prefix=ERRORS < %t.errors
! ERRORS: to the error unit

! RUN: %run %t hosts > %t.hosts
! RUN: awk '$1 == "kernel" { seen[$2] = 1 } $1 == "then" && seen[$2] { ++n } END { print n }' \
! RUN:   %t.hosts | grep -x 12

! RUN: %run %t file %t.file && FileCheck %s --check-prefix=FILE < %t.file
! FILE: first
! FILE-NEXT: second
! FILE-NEXT: third

program order
  use iso_fortran_env, only: error_unit
  implicit none
  character(400) :: word
  integer :: i, unit

  call get_command_argument(1, word)
  select case (word)
  case ('threads', 'serial')
    print *, 'before'
    if (word == 'serial') then
      do i = 1, 150
        print '(a, *(1x, i0))', 'cell', i, [1, 2, 3]*i, -i
      end do
    else
      !$omp target teams distribute parallel do
      do i = 1, 150
        print '(a, *(1x, i0))', 'cell', i, [1, 2, 3]*i, -i
      end do
    end if
    print *, 'after'
  case ('inside')
    print '(a, i0)', 'host ', offloaded(1)
    write (word, '(a, i0)') 'text ', offloaded(2)
    print '(a)', trim(word)
    write (*, '(a)', advance='no') 'open, '
    !$omp target
    print '(a)', 'closed'
    write (error_unit, *) 'to the error unit'
    !$omp end target
    print '(a, i0)', 'host ', offloaded(3)
  case ('hosts')
    !$omp parallel do num_threads(3)
    do i = 1, 12
      print *, 'host', offloaded(i)
      print *, 'then', i
    end do
  case ('file')
    call get_command_argument(2, word)
    open (newunit=unit, file=word, status='replace')
    write (unit, *) 'first'
    !$omp target
    write (unit, *) 'second'
    !$omp end target
    write (unit, *) 'third'
    close (unit)
  end select

contains

  integer function offloaded(n)
    integer, value :: n
    !$omp target
    print '(a, i0)', 'kernel ', n
    !$omp end target
    offloaded = n
  end function
end program
