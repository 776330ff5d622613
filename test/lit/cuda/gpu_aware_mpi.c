// A GPU-aware MPI asks the driver what a pointer is, and shares its allocation with another rank.
// REQUIRES: cuda-toolkit
// UNSUPPORTED: stock-library
// RUN: %cc %s -o %t %cuda_flags -lcuda
// RUN: %run %t

#include <cuda.h>
#include <spawn.h>
#include <sys/wait.h>

#include "expect.h"

extern char** environ;

enum { kMarker = 1234, kReply = 5678 };

static char* program;

// The other rank. Its arguments are the handle in hexadecimal, and an offset from its base.
static int answer(char** argv) {
  CUipcMemHandle handle;
  for (size_t i = 0; i < sizeof handle; i++) {
    sscanf(argv[1] + 2 * i, "%2hhx", (unsigned char*)&handle + i);
  }
  CUcontext context = NULL;
  CUdeviceptr base = 0;
  int value = 0;
  EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSetCurrent(context), CUDA_SUCCESS);
  EXPECT_EQ(cuIpcOpenMemHandle(&base, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS), CUDA_SUCCESS);
  EXPECT_EQ(cuMemcpyDtoH(&value, base + atol(argv[2]), sizeof value), CUDA_SUCCESS);
  EXPECT_EQ(value, kMarker);
  EXPECT_EQ(cuMemsetD32(base + atol(argv[2]), kReply, 1), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_EQ(cuIpcCloseMemHandle(base), CUDA_SUCCESS);
  return finish();
}

static void share(int* cell) {
#pragma omp target is_device_ptr(cell)
  *cell = kMarker;

  const CUdeviceptr pointer = (CUdeviceptr)cell;
  CUmemorytype type = CU_MEMORYTYPE_HOST;
  CUcontext owner = NULL;
  CUcontext current = NULL;
  EXPECT_EQ(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer), CUDA_SUCCESS);
  EXPECT_EQ(type, CU_MEMORYTYPE_DEVICE);
  // MPI makes its calls in whichever context is current.
  EXPECT_EQ(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, pointer), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxGetCurrent(&current), CUDA_SUCCESS);
  EXPECT_EQ(current, owner);

  CUdeviceptr base = 0;
  size_t bytes = 0;
  CUipcMemHandle handle;
  EXPECT_EQ(cuMemGetAddressRange(&base, &bytes, pointer), CUDA_SUCCESS);
  EXPECT_EQ(cuIpcGetMemHandle(&handle, base), CUDA_SUCCESS);
  char digits[2 * sizeof handle + 1];
  for (size_t i = 0; i < sizeof handle; i++) {
    sprintf(digits + 2 * i, "%02x", ((unsigned char*)&handle)[i]);
  }
  char offset[32];
  sprintf(offset, "%llu", pointer - base);

  char* arguments[] = {program, digits, offset, NULL};
  pid_t other = 0;
  int status = -1;
  EXPECT_EQ(posix_spawn(&other, program, NULL, NULL, arguments, environ), 0);
  waitpid(other, &status, 0);
  EXPECT_EQ(status, 0);
  int reply = 0;
#pragma omp target is_device_ptr(cell) map(from : reply)
  reply = *cell;
  EXPECT_EQ(reply, kReply);
}

int main(int argc, char** argv) {
  if (argc == 3) {
    return answer(argv);
  }
  program = argv[0];
  const size_t counts[] = {16, 16 << 20};
  for (int i = 0; i < 2; i++) {
    const size_t count = counts[i];
    int* allocated = omp_target_alloc(count * sizeof(int), 0);
    share(allocated + count - 1);
    omp_target_free(allocated, 0);

    int* mapped = calloc(count, sizeof(int));
#pragma omp target data map(to : mapped[0 : count]) use_device_ptr(mapped)
    share(mapped + count - 1);
    free(mapped);
  }
  return finish();
}
