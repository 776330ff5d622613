#pragma omp begin declare target
long plus_seven(long value) {
  return value + 7;
}
#pragma omp end declare target
