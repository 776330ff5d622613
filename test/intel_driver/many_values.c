// A kernel that cannot fit in registers: all that it loads is needed after the last load.
enum { kValues = 160, kThreads = 64 };

int main(void) {
  static volatile long cells[kThreads][kValues];
#pragma omp target teams distribute parallel for map(cells)
  for (int thread = 0; thread < kThreads; thread++) {
    long values[kValues];
#pragma clang loop unroll(full)
    for (int i = 0; i < kValues; i++) {
      values[i] = cells[thread][i];
    }
#pragma clang loop unroll(full)
    for (int i = 0; i < kValues; i++) {
      cells[thread][i] = values[kValues - 1 - i];
    }
  }
}
