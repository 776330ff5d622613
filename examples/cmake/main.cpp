#include <gantry/gantry.h>
#include <omp.h>

#include <cstdio>
#include <vector>

#include "forces.h"

int main() {
  const std::vector<double> stretches(1000, 2.0);
  stiffness = 3;
#pragma omp target update to(stiffness)

  double pull = 0;
  int on_host = 1;
#pragma omp target map(from : pull, on_host)
  {
    pull = force(2);
    on_host = omp_is_initial_device();
  }
  const bool passed = on_host == 0 && pull == -6 && energy(stretches.data(), 1000) == 6000;
  // Only Gantry's library has this function.
  std::printf("%s%s\n", passed ? "PASS" : "FAIL", gantry_last_error());
  return passed ? 0 : 1;
}
