// A shared library whose own calls of `step` the program may interpose.
__attribute__((noinline)) void step(int* counter, int* sum) {
#pragma omp target is_device_ptr(counter)
  ++*counter;
  *sum += 1;
}

void run_steps(int* counter, int* sum, int rounds) {
  for (int round = 0; round < rounds; round++) {
#pragma omp target is_device_ptr(counter)
    *counter += 10;
    step(counter, sum);
  }
}
