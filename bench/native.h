// What the CUDA programs of the benchmark share. They leave their memory for exit to free.
#pragma once

#include <cuda_runtime.h>

#include "bench/measure.h"

inline void ok(cudaError_t error) {
  require(error == cudaSuccess, cudaGetErrorString(error));
}

inline cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  ok(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

template <class T>
T* allocate_on_device(size_t count) {
  T* memory = nullptr;
  ok(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

template <class T>
T* allocate_pinned(size_t count) {
  T* memory = nullptr;
  ok(cudaMallocHost(&memory, count * sizeof(T)));
  return memory;
}

template <class T>
void copy_async(T* to, const T* from, size_t count, cudaStream_t stream) {
  ok(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream));
}

template <class T>
T* upload(const std::vector<T>& values, cudaStream_t stream) {
  T* memory = allocate_on_device<T>(values.size());
  copy_async(memory, values.data(), values.size(), stream);
  ok(cudaStreamSynchronize(stream));
  return memory;
}

inline int blocks_for(int items, int threads) {
  return (items + threads - 1) / threads;
}
