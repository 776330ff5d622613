// Looks at the default device's memory from the host, with no kernel and no change to any mapping.
#pragma once

#include "expect.h"

#ifdef __cplusplus
extern "C" {
#endif
// libomptarget exports these, but omp.h does not declare them.
void* llvm_omp_target_alloc_host(size_t bytes, int device);
void* llvm_omp_target_alloc_shared(size_t bytes, int device);
void* llvm_omp_target_alloc_device(size_t bytes, int device);
void llvm_omp_target_free_host(void* pointer, int device);
void llvm_omp_target_free_shared(void* pointer, int device);
void llvm_omp_target_free_device(void* pointer, int device);
void* llvm_omp_target_lock_mem(void* pointer, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void* pointer, int device);
#ifdef __cplusplus
}
#endif

#define DEVICE omp_get_default_device()
#define HOST omp_get_initial_device()

static inline bool present(const void* host) {
  return omp_target_is_present(host, DEVICE) != 0;
}

static inline void* device_address(const void* host) {
  return omp_get_mapped_ptr(host, DEVICE);
}

static inline void download(void* to, const void* on_device, size_t bytes) {
  EXPECT_EQ(omp_target_memcpy(to, on_device, bytes, 0, 0, HOST, DEVICE), 0);
}

static inline void upload(void* on_device, const void* from, size_t bytes) {
  EXPECT_EQ(omp_target_memcpy(on_device, from, bytes, 0, 0, DEVICE, HOST), 0);
}

// The device's copy of a mapped int.
static inline int peek(const int* host) {
  int value = -12345;
  download(&value, device_address(host), sizeof value);
  return value;
}

static inline void poke(int* host, int value) {
  upload(device_address(host), &value, sizeof value);
}

// The device's copy of a mapped pointer.
static inline void* peek_pointer(const void* host_pointer_address) {
  void* value = NULL;
  download(&value, device_address(host_pointer_address), sizeof value);
  return value;
}

static inline void count_from(int first, int* values, long count) {
  for (long i = 0; i < count; i++) {
    values[i] = first + (int)i;
  }
}
