! What cannot be made right fails the build, with its line and a way round.
! REQUIRES: compiler
! NO-KERNEL: nothing is built.
! DEFINE: %{build} = not gantry-flang -J%t.modules --offload-arch=%arch %s -o %t
! RUN: mkdir -p %t.modules
! RUN: %{build} -DVARIABLE 2>&1 | FileCheck %s --check-prefix=VARIABLE
! RUN: %{build} -DPROCEDURE 2>&1 | FileCheck %s --check-prefix=PROCEDURE
! RUN: %{build} -DDISPATCH 2>&1 | FileCheck %s --check-prefix=DISPATCH
! RUN: %{build} -DHOSTS 2>&1 | FileCheck %s --check-prefix=HOSTS
! RUN: %{build} -DINPUT 2>&1 | FileCheck %s --check-prefix=INPUT
! RUN: %{build} -DSECTION 2>&1 | FileCheck %s --check-prefix=SECTION
! RUN: %{build} -DCLAUSE 2>&1 | FileCheck %s --check-prefix=CLAUSE
! RUN: %{build} -DRANK 2>&1 | FileCheck %s --check-prefix=RANK
! RUN: %{build} -DSTRING 2>&1 | FileCheck %s --check-prefix=STRING
! RUN: %{build} -DBOUNDS 2>&1 | FileCheck %s --check-prefix=BOUNDS
! RUN: %{build} -DHOMELESS 2>&1 | FileCheck %s --check-prefix=HOMELESS
! RUN: %if gpu %{ %{build} -DWIDE 2>&1 | FileCheck %s --check-prefix=WIDE %}
! Code that no kernel reaches may hold any of it.
! RUN: gantry-flang -J%t.modules --offload-arch=%arch %s -o %t

module things
  integer :: setting
  type :: thing
  contains
    procedure :: describe
  end type
contains
  subroutine use_setting(n)
    !$omp declare target
    ! VARIABLE: refusals.F90:[[@LINE+1]]: a device has no variable 'setting' {{.*}} `!$omp declare target`
    n = setting
  end subroutine

  subroutine describe(self)
    class(thing) :: self
  end subroutine

  subroutine dispatch(self)
    !$omp declare target
    class(thing) :: self
    ! DISPATCH: refusals.F90:[[@LINE+1]]: a device does not know the dynamic type {{.*}} by its own name
    call self%describe()
  end subroutine
end module

subroutine refusals(n, line)
  use things
  integer :: n, line(4)
  class(thing), allocatable :: one
  real(10) :: wide
  !$omp target map(n, wide)
#if defined(VARIABLE)
  call use_setting(n)
#elif defined(PROCEDURE)
  ! PROCEDURE: refusals.F90:[[@LINE+1]]: 'elsewhere' is called on a device, but has no code for one
  call elsewhere(n)
#elif defined(DISPATCH)
  call dispatch(one)
#elif defined(HOSTS)
  call inner()
#elif defined(INPUT)
  ! INPUT: refusals.F90:[[@LINE+1]]: this needs io{{.*}}; do it outside the target region
  read *
#elif defined(WIDE)
  ! WIDE: refusals.F90:[[@LINE+1]]: a GPU has no real of kind 10 or 16
  wide = wide + 1
#elif defined(CLAUSE)
  ! CLAUSE: refusals.F90:[[@LINE+1]]: flang cannot compile this ({{.*}}LASTPRIVATE{{.*}}way round
  !$omp loop lastprivate(i)
  do i = 1, n
  end do
#endif
  !$omp end target
#if defined(SECTION)
  ! Flang itself says "error" of this, and goes on.
  ! SECTION: refusals.F90:[[@LINE+1]]: vector subscript
  !$omp target update to(line([1, 3]))
#endif
contains
  subroutine inner()
    ! HOSTS: refusals.F90:[[@LINE+1]]: {{.*}} cannot use a variable of its host procedure
    n = 1
  end subroutine
end subroutine

subroutine more_refusals(array, text)
  integer :: array(..)
  character(4) :: text
  integer :: halo(0:3)
#if defined(RANK)
  ! RANK: refusals.F90:[[@LINE+1]]: {{.*}} assumed rank; put it in `select rank`
  !$omp target enter data map(to: array)
#elif defined(BOUNDS)
  ! BOUNDS: refusals.F90:[[@LINE+1]]: flang loses the lower bounds {{.*}} 'halo'; give the clause to
  !$omp target teams firstprivate(halo)
  halo(0) = 1
  !$omp end target teams
#elif defined(HOMELESS)
  ! HOMELESS: refusals.F90:[[@LINE+1]]:{{.*}} flang cannot give this clause to any part of the directive
  !$omp teams distribute parallel do private(halo) allocate(halo)
  do i = 1, 2
  end do
#elif defined(STRING)
  ! STRING: refusals.F90:[[@LINE+1]]: flang takes the string 'text' for a scalar {{.*}} map clause
  !$omp target defaultmap(to: scalar)
  text = 'lost'
  !$omp end target
#endif
end subroutine

program main
  integer :: line(4)
  call refusals(line(1), line)
end program
