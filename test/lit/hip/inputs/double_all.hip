#include <hip/hip_runtime.h>

__global__ void double_each(int* values) {
  values[threadIdx.x] *= 2;
}

void double_all(int* values, int count, hipStream_t stream) {
  double_each<<<1, count, 0, stream>>>(values);
}

#ifdef _OPENMP
#include <omp.h>

int runtime_asked_for_here() {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(prefer_type("hip"), targetsync : object)
  const int id = omp_get_interop_int(object, omp_ipr_fr_id, nullptr);
#pragma omp interop destroy(object)
  return id;
}
#endif
