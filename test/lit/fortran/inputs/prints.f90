program prints
  !$omp target
  print *, 'from the device'
  !$omp end target
end program
