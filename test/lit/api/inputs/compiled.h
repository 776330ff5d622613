// Shorthand for the tests of run-time compilation.
#pragma once

#include "api.h"

// Values on the device.
template <class T, size_t kCount = 1>
class Buffer {
 public:
  Buffer() : pointer_(static_cast<T*>(omp_target_alloc(sizeof values, DEVICE))) {}
  Buffer(const Buffer&) = delete;
  ~Buffer() { omp_target_free(pointer_, DEVICE); }

  T* send() {
    upload(pointer_, values, sizeof values);
    return pointer_;
  }
  const T* fetch() {
    download(values, pointer_, sizeof values);
    return values;
  }

  T values[kCount] = {};

 private:
  T* pointer_;
};

inline gantry_kernel_handle kernel_of(gantry_module_handle module, const char* name) {
  gantry_kernel_handle kernel = {};
  EXPECT_OK(gantry_module_get_kernel(module, DEVICE, name, &kernel));
  return kernel;
}

constexpr gantry_grid kOneThread = {{1}, {1}};

template <class... Values>
gantry_error_code launch(gantry_kernel_handle kernel, const gantry_grid& grid,
                         const Values&... values) {
  const gantry_argument arguments[] = {GANTRY_ARGUMENT(values)..., {}};
  return gantry_kernel_launch(kernel, &grid, arguments, sizeof...(values), nullptr);
}

// What a kernel leaves in its first parameter.
template <class T = int, class... Values>
T result_of(gantry_module_handle module, const char* name, T before = {}, const Values&... values) {
  Buffer<T> cell;
  cell.values[0] = before;
  EXPECT_OK(launch(kernel_of(module, name), kOneThread, cell.send(), values...));
  return *cell.fetch();
}

// The witness counts target regions, and this shows that they share memory with modules.
inline void a_region_runs_too() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  EXPECT(!on_host);
}
