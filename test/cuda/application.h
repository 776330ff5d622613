// What an application's own CUDA code does beside Gantry.
#pragma once

#include <gtest/gtest.h>

#include "test/cuda/stand_in.h"

namespace gantry::application {

inline CUcontext current_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(cuCtxGetCurrent(&context), CUDA_SUCCESS);
  return context;
}

// It makes one if the card has none.
inline CUcontext primary_context(CUdevice card) {
  CUcontext context = nullptr;
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, card), CUDA_SUCCESS);
  return context;
}

// As cudaSetDevice.
inline void set_device(CUdevice card) {
  EXPECT_EQ(cuCtxSetCurrent(primary_context(card)), CUDA_SUCCESS);
}

inline bool is_pinned(const void* address) {
  unsigned type = 0;
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* answer = &type;
  EXPECT_EQ(cuPointerGetAttributes(1, &asked, &answer, reinterpret_cast<CUdeviceptr>(address)),
            CUDA_SUCCESS);
  return type == CU_MEMORYTYPE_HOST;
}

}  // namespace gantry::application
