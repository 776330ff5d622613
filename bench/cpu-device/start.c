// The smallest offloading program. It prints its peak resident memory, in KiB.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();

  // The figure that wait4 gives would include the parent's, which survives exec.
  FILE* status = fopen("/proc/self/status", "r");
  char line[256];
  long peak = 0;
  while (status && fgets(line, sizeof line, status)) {
    sscanf(line, "VmHWM: %ld", &peak);
  }
  printf("%ld\n", peak);
  return on_host;
}
