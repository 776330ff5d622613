#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma omp begin declare target
extern double stiffness;
double force(double stretch);
#pragma omp end declare target

double energy(const double* stretches, int count);

#ifdef __cplusplus
}
#endif
