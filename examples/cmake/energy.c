#include "forces.h"

double energy(const double* stretches, int count) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(to : stretches[0 : count]) reduction(+ : sum)
  for (int i = 0; i < count; i++) {
    sum -= force(stretches[i]) * stretches[i] / 2;
  }
  return sum;
}
