program sum_in_host_memory
  implicit none
  !$omp requires unified_shared_memory
  real(8) :: total
  integer :: i, any, all, odd, left, least, most

  total = 0
  any = 0; all = -1; odd = 0; left = 0; least = 9; most = 0
  !$omp target teams distribute parallel do map(tofrom: total, any, all, odd, left, least, most)
  do i = 1, 512
    !$omp atomic
    total = total + 1d0
    !$omp atomic
    any = ior(any, i)
    !$omp atomic
    all = iand(all, not(i))
    !$omp atomic
    odd = ieor(odd, i)
    !$omp atomic
    left = left - i
    !$omp atomic
    least = min(least, i)
    !$omp atomic
    most = max(most, i)
  end do
  if (total /= 512) error stop
  if (any /= 1023 .or. all /= not(1023) .or. odd /= 512) error stop
  if (left /= -512 * 513 / 2 .or. least /= 1 .or. most /= 512) error stop
end program
