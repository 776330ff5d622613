#pragma once

#pragma omp begin declare target
extern float gain;
extern int calls;
#pragma omp end declare target

void amplify(float* samples, int count);
