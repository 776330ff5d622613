module declares
  implicit none
  integer :: counter = 10, plain, linked(3)
  integer, allocatable :: grown(:)
  integer, parameter :: table(2) = [10, 20]
  !$omp declare target(counter, grown)
  !$omp declare target link(linked)
contains
  subroutine count_up()
    !$omp declare target
    counter = counter + 1
  end subroutine

  integer function sum_of_linked()
    !$omp declare target
    sum_of_linked = sum(linked)
  end function

  integer function sum_of_grown()
    !$omp declare target
    sum_of_grown = sum(grown)
  end function
end module
