#include <cuda.h>

#include "native.h"

static CUstream stream;
static CUfunction kernel;

void native_start(int device, const void* image, size_t bytes) {
  CUmodule module;
  NATIVE(cuCtxSetCurrent(native_handle(device, GANTRY_NATIVE_CONTEXT)));
  NATIVE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  NATIVE(cuModuleLoadData(&module, image));
  NATIVE(cuModuleGetFunction(&kernel, module, "triple"));
}

void* native_triple(void* after, int* values, int count) {
  void* arguments[] = {&values, &count};
  CUevent done;
  NATIVE(cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));
  NATIVE(cuStreamWaitEvent(stream, after, 0));
  NATIVE(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
  NATIVE(cuEventRecord(done, stream));
  return done;
}
