program prints
  !$omp target
  read *
  !$omp end target
end program
