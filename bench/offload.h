// What the OpenMP programs of the benchmark share.
#pragma once

#include <omp.h>

#include "bench/measure.h"

inline void require_device() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  require(!on_host, "no device ran the region");
}

template <class T>
T* allocate_pinned(size_t count) {
  void* memory = omp_alloc(count * sizeof(T), llvm_omp_target_host_mem_alloc);
  require(memory != nullptr, "no pinned memory");
  return static_cast<T*>(memory);
}

inline void free_pinned(void* memory) {
  omp_free(memory, llvm_omp_target_host_mem_alloc);
}
