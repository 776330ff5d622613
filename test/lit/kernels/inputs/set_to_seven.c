#pragma omp begin declare target
void set_to_seven(long* value) {
  *value = 7;
}
#pragma omp end declare target
