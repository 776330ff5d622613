#pragma omp begin declare target
void fill_in_parallel(int* values, int count, int base) {
#pragma omp parallel for
  for (int i = 0; i < count; i++) {
    values[i] = base + i;
  }
}
#pragma omp end declare target
