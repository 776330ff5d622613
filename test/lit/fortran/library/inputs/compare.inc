! The main program of a test whose module `tested` has `cases(one)`, which prints its results. With
! an argument it runs them on the host, so that the two outputs can be compared. `one` is 1, which
! the compiler cannot know.
program compare
  use tested
  implicit none
  ! All of a heap of 64 KiB, less a block's header.
  integer, parameter :: whole_heap = 65536 - 16
  integer :: one, status

  one = max(1, command_argument_count())
  status = 0
  print *, 'before'
  if (command_argument_count() > 0) then
    call cases(one)
  else
    !$omp target
    call cases(one)
    !$omp end target
    !$omp target map(from: status)
    block
      character, allocatable :: room(:)
      allocate (room(whole_heap), stat=status)
    end block
    !$omp end target
  end if
  if (status /= 0) error stop 'the cases have left something on the heap'
  print *, 'after'
end program
