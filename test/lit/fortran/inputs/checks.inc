! What the tests share. Include it before the program.
module checks
  use omp_lib
  implicit none
contains
  include 'expect.inc'

  ! Adding it to a result spoils one that the host has computed.
  integer function away()
    !$omp declare target
    away = merge(1000, 0, omp_is_initial_device())
  end function
end module
