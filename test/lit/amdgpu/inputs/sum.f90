program sum_in_host_memory
  implicit none
  !$omp requires unified_shared_memory
  real(8) :: total
  integer :: i

  total = 0
  !$omp target teams distribute parallel do map(tofrom: total)
  do i = 1, 512
    !$omp atomic
    total = total + 1d0
  end do
  if (total /= 512) error stop
end program
