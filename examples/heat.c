// Heat spreads along a rod. The data stays on the device from the first step to the last.
#include <omp.h>
#include <stdio.h>

enum { kCells = 4096, kSteps = 500 };

static double rod[2][kCells];

int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host) {
    puts("No device was found: running on the host.");
  } else {
    printf("Running on device %d of %d.\n", omp_get_default_device(), omp_get_num_devices());
  }

  rod[0][kCells / 2] = 1000;
  double total = 0;
  double peak = 0;

#pragma omp target data map(to : rod)
  {
    for (int step = 0; step < kSteps; step++) {
      int now = step % 2;
#pragma omp target teams distribute parallel for
      for (int i = 1; i < kCells - 1; i++) {
        rod[1 - now][i] = (rod[now][i - 1] + 2 * rod[now][i] + rod[now][i + 1]) / 4;
      }
    }

#pragma omp target teams distribute parallel for reduction(+ : total) reduction(max : peak)
    for (int i = 0; i < kCells; i++) {
      double heat = rod[kSteps % 2][i];
      total += heat;
      peak = heat > peak ? heat : peak;
    }
  }

  printf("After %d steps the peak has fallen from 1000 to %.3f; the total is still %.3f.\n", kSteps,
         peak, total);
  return total > 999.999 && total < 1000.001 ? 0 : 1;
}
