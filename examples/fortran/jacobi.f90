! Solves Laplace's equation on a square whose edges are held at x + y, which is also the solution.
!
!   gantry-flang -O2 jacobi.f90 -o jacobi
program jacobi
  implicit none
  integer, parameter :: n = 12
  real(8), allocatable :: u(:, :), next(:, :)
  real(8) :: change, error
  integer :: i, j, steps

  allocate (u(0:n + 1, 0:n + 1), next(n, n))
  u = reshape([((real(i + j, 8), i=0, n + 1), j=0, n + 1)], shape(u))
  u(1:n, 1:n) = 0

  !$omp target data map(tofrom: u) map(alloc: next)
  do steps = 1, 1000
    change = 0
    !$omp target teams distribute parallel do collapse(2) reduction(max: change)
    do j = 1, n
      do i = 1, n
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
        change = max(change, abs(next(i, j) - u(i, j)))
      end do
    end do

    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        u(i, j) = next(i, j)
      end do
    end do
    if (change < 1d-3) exit
  end do
  !$omp end target data

  error = maxval([((abs(u(i, j) - (i + j)), i=1, n), j=1, n)])
  print '(a, i0, a, es8.2)', 'after ', steps, ' steps the error is ', error
  if (error > 0.05) error stop 'FAIL'
  print '(a)', 'PASS'
end program
