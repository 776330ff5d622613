! A module's variables are the device's own in other files too, though its .mod file does not say so.
! RUN: %fc -c %S/../inputs/declares.f90 -o %t.o && %fc %s %t.o -o %t && %run %t | FileCheck %s
! CHECK: PASS
include '../inputs/checks.inc'

program declared
  use checks
  use declares
  implicit none
  integer :: seen(4)

  counter = -1
  plain = 7
  linked = [1, 2, 3]
  grown = [5, 6]
  !$omp target map(to: linked, grown)
  counter = counter + plain + away()
  call count_up()
  seen = [counter, sum_of_linked(), sum_of_grown(), table(2)]
  !$omp end target
  call expect('in the region', all(seen == [18, 6, 11, 20]) .and. counter == -1)
  !$omp target map(from: seen)
  seen(1) = counter
  !$omp end target
  call expect('in the next', seen(1) == 18)
  print '(a)', 'PASS'
end program
