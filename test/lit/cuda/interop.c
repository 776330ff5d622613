// The application's own context and stream are adopted, and cuBLAS works on mapped data.
// REQUIRES: cuda-toolkit
// UNSUPPORTED: stock-library, wrap-minimal
// RUN: %cc %s -o %t %cuda_flags -lcuda -lcublas
// RUN: %run %t in_the_primary_context
// RUN: %run %t in_the_applications_context

#include <cuda.h>

#include "api.h"

// cuBLAS's own header is not for a compiler that is also building for the GPU.
typedef struct cublasContext* cublasHandle_t;
int cublasCreate_v2(cublasHandle_t* handle);
int cublasDestroy_v2(cublasHandle_t handle);
int cublasSetStream_v2(cublasHandle_t handle, CUstream stream);
int cublasDaxpy_v2(cublasHandle_t handle, int count, const double* alpha, const double* x,
                   int x_step, double* y, int y_step);

enum { kCount = 1 << 22 };
static double x[kCount], y[kCount];

static void check_cublas_on_the_interop_stream(void) {
  cublasHandle_t blas = NULL;
  EXPECT_EQ(cublasCreate_v2(&blas), 0);
  omp_interop_t object = omp_interop_none;
#pragma omp target data map(alloc : x) map(from : y)
  {
#pragma omp target teams distribute parallel for nowait depend(out : y)
    for (int i = 0; i < kCount; i++) {
      x[i] = i;
      y[i] = 1;
    }
#pragma omp interop init(targetsync : object) nowait depend(inout : y)
    const double alpha = 2;
    EXPECT_EQ(cublasSetStream_v2(blas, omp_get_interop_ptr(object, omp_ipr_targetsync, NULL)), 0);
    for (int pass = 0; pass < 50; pass++) {
      EXPECT_EQ(cublasDaxpy_v2(blas, kCount, &alpha, device_address(x), 1, device_address(y), 1),
                0);
    }
#pragma omp interop use(object) nowait depend(inout : y)
#pragma omp target teams distribute parallel for depend(inout : y)
    for (int i = 0; i < kCount; i++) {
      y[i] *= 3;
    }
  }
  EXPECT_EACH(i, kCount, y[i], 3 * (100 * i + 1));
  EXPECT_EQ(cublasDestroy_v2(blas), 0);
#pragma omp interop destroy(object)
}

static void in_the_primary_context(void) {
  check_cublas_on_the_interop_stream();
}

static void in_the_applications_context(void) {
  CUcontext context = NULL;
  CUstream own = NULL;
  EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
#if CUDA_VERSION >= 13000
  EXPECT_EQ(cuCtxCreate(&context, NULL, 0, 0), CUDA_SUCCESS);
#else
  EXPECT_EQ(cuCtxCreate(&context, 0, 0), CUDA_SUCCESS);
#endif
  EXPECT_OK(gantry_device_adopt_context(0, context));
  int* cell = omp_target_alloc(sizeof(int), 0);
  CUcontext owner = NULL;
  cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)cell);
  EXPECT_EQ(owner, context);

  gantry_stream_handle stream = {0};
  int got = 0;
  EXPECT_EQ(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  EXPECT_OK(gantry_stream_adopt(0, own, &stream));
  EXPECT_EQ(cuMemsetD32Async((CUdeviceptr)cell, 77, 1, own), CUDA_SUCCESS);
  EXPECT_OK(gantry_stream_download(stream, &got, cell, sizeof got));
  EXPECT_EQ(got, 77);
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_EQ(cuStreamDestroy(own), CUDA_SUCCESS);
  omp_target_free(cell, 0);
  check_cublas_on_the_interop_stream();

  CUcontext primary = NULL;
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&primary, 0), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxSetCurrent(primary), CUDA_SUCCESS);
  EXPECT_EQ(cuStreamCreate(&own, CU_STREAM_NON_BLOCKING), CUDA_SUCCESS);
  EXPECT_FAILS(gantry_stream_adopt(0, own, &stream), INVALID_ARGUMENT, "another context");
}

int main(int argc, char** argv) {
  CASE(in_the_applications_context);
  CASE(in_the_primary_context);
  return finish();
}
