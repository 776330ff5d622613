! For a Fortran test to include after `contains`.
subroutine expect(what, holds)
  character(*), intent(in) :: what
  logical, intent(in) :: holds
  if (.not. holds) then
    print '(2a)', 'FAIL: ', what
    error stop 1
  end if
  print '(2a)', 'ok: ', what
  flush (6)
end subroutine
