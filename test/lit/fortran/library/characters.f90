! The intrinsics for strings.
! RUN: %fc %s -o %t && %compare

module tested
  implicit none
contains
  subroutine cases(one)
    !$omp declare target
    integer, value :: one
    call narrow('  a tale  ', 'a', ['x y', ' z ', '   '], one, one > 0)
    call narrow('', '', ['b'], one)
    call wide(4_' wide ', 2_'two ', one)
  end subroutine

  subroutine narrow(text, part, words, one, back)
    !$omp declare target
    character(*) :: text, part, words(:)
    integer :: one
    logical, optional :: back
    character(:), allocatable :: grown
    print '(*(a, "|"))', trim(text), adjustl(text), adjustr(text), repeat(part//'-', 3*one)
    print '(*(a, "|"))', adjustl(words), adjustr(words), max(text, part), min(words(1), 'y')
    print *, len_trim(text), len_trim(words), index(text, part), index(text, part, .true.)
    print *, index(text, 'e  '), index(part, 'a '), index(words, ' ', back, 8)
    print *, scan(text, 'lt'), scan(text, 'lt', back), scan(words, 'yz', words > "a")
    print *, verify(text, ' a'), verify(text, ' ', back), verify(words, ' ')
    print *, text < part, part == 'a  ', lge(text, part), words > 'x', part//char(200) > part//'z'
    grown = part
    grown = grown//trim(text)//grown
    print *, len(grown), grown
    select case (part)
    case ('a':'c')
      print *, 'early'
    case default
      print *, 'other'
    end select
  end subroutine

  subroutine wide(four, two, one)
    !$omp declare target
    character(*, 4) :: four
    character(*, 2) :: two
    integer :: one
    print *, trim(adjustl(four)), adjustr(two), repeat(two, 2*one), index(four, 4_'de')
    print *, scan(two, 2_'ow', .true.), verify(four, 4_' w'), four > 4_' wi', two == 2_'two'
    print *, index(two, 2_'o'), scan(four, 4_'ie'), verify(two, 2_'t')
  end subroutine
end module

include "inputs/compare.inc"
