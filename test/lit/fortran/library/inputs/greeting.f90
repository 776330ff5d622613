integer function greet(n) bind(c)
  integer, value :: n
  print '(a, i0)', 'before ', n
  !$omp target
  print '(a, i0)', 'kernel ', n
  !$omp end target
  print '(a, i0)', 'after ', n
  flush (6)
  greet = n
end function
