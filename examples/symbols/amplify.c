#include "settings.h"

#pragma omp begin declare target
float gain = 1;
int calls = 0;
#pragma omp end declare target

void amplify(float* samples, int count) {
#pragma omp target teams distribute parallel for map(tofrom : samples[0 : count])
  for (int i = 0; i < count; i++) {
    samples[i] *= gain;
#pragma omp atomic
    calls++;
  }
}
