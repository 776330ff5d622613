! The intrinsics that move elements, and the copies that flang makes by itself.
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
  type pair
    integer :: n
    character(2) :: name
  end type
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    integer :: a(-1:1, 4), i
    a = reshape([(i*one, i=1, 12)], shape(a))
    call rearrange(a(1:-1:-1, :), one, ['abc', 'def', 'ghi'], [pair(1, 'a'), pair(2, 'b')])
    call inquire_any_rank(a(:, ::2), one)
    call gather(a, one)
  end subroutine

  subroutine rearrange(a, one, words, pairs)
    !$omp declare target
    integer :: a(:, :), one
    character(*) :: words(:)
    type(pair) :: pairs(:)
    print *, reshape(a, [2, 3, 3], [-1, -2], [2, 3, one]), reshape(words, [2, 2], words, [2, one])
    print *, spread(a(:, 1), one, 2), spread(a, 1 + one, 2), spread(one, 1, 3), spread(pairs, 1, 2)
    print *, shape(spread(a, 3, -one)), transpose(spread(words, 1, 2))
    print *, pack(a, a > 8), pack(a(:, 1), one > 0), pack(a, a < 3, [7, 8, 9]), pack(words, a(:, 1) > 1)
    print *, unpack([-1, -2, -3], a > 9, a), unpack(words, a(:, 1) /= 2, '...')
    print *, cshift(a, [1, -5, 8], 1 + one), cshift(a, -one, one), cshift(words, 4*one)
    print *, eoshift(a, [1, -1, 9], [0, -1, -2], 1 + one), eoshift(real(a), -one, dim=one)
    print *, eoshift(words, one), eoshift(pairs, -one, pair(9, 'z')), cshift(pairs, one)
    print *, transfer(words, 1_2), transfer(a(:, 1), [1_2]), transfer(words, 'xx', 2*one)
    print *, transfer(a(1:2, 1), 1_8), size(transfer(words, [1]))
  end subroutine

  subroutine inquire_any_rank(a, one)
    !$omp declare target
    integer :: a(..), one
    print *, size(a), size(a, one), shape(a), lbound(a), ubound(a, kind=8), lbound(a, one)
    print *, is_contiguous(a), rank(a)
    select rank (a)
    rank (2)
      print *, is_contiguous(a(:, 1)), is_contiguous(a(:, 1:one)), ubound(a, 1 + one)
    end select
  end subroutine

  subroutine double(n, values)
    !$omp declare target
    integer :: n, values(n)
    values = 2*values
  end subroutine

  subroutine gather(a, one)
    !$omp declare target
    integer :: a(:, :), one, i
    character(3) :: words(3)
    call double(4, a(2, :))
    call double(4, a(3:1:-2, 2:3))
    print *, a
    print *, [a(1, :), (a(i, :i), i=1, 2 + one), -one], size([(a(i, :), i=one, 0)])
    words = [character(2 + one) :: 'a', 'bcdef', repeat('x', 2*one)]
    words(2:) (2:) = words(:2) (:1)
    print *, words, [(words(i) (:1 + one), i=1, 3)]
    forall (i=1:2 + one) a(i, :i) = a(4 - i, :i)
    forall (i=1:2) a(mod(a(i, 4), 3) + 1, :i) = i
    where (a > 4) a = a(3:1:-1, :)
    a([1, 3], 1) = a([3, 1], 1)
    print *, a
  end subroutine
end module

include "inputs/compare.inc"
