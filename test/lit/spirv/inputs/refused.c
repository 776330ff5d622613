// Each macro adds one thing that cannot be built for spirv64.
#pragma omp begin declare target
int work(int* cells, int count) {
#if defined(ASSEMBLY)
  __asm__ volatile("nop");
#elif defined(WIDE_INTEGER)
  return (_BitInt(100))count * cells[0] * cells[1] * cells[2] / cells[3];
#elif defined(UNDEFINED_BEHAVIOUR)
  __builtin_unreachable();
#endif
  return cells[count];
}
#pragma omp end declare target

int main(int argc, char** argv) {
  int cells[8] = {0};
#ifdef SERIAL
#pragma omp target map(cells)
#else
#pragma omp target parallel map(cells)
#endif
  cells[0] = work(cells, argc);
  return cells[0];
}
