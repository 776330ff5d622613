#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "native.h"

static cl_command_queue queue;
static cl_kernel kernel;

void native_start(int device, const void* image, size_t bytes) {
  cl_context context = native_handle(device, GANTRY_NATIVE_CONTEXT);
  cl_device_id handle = native_handle(device, GANTRY_NATIVE_DEVICE);

  cl_int code = CL_SUCCESS;
  queue = clCreateCommandQueueWithProperties(context, handle, NULL, &code);
  NATIVE(code);
  cl_program program = clCreateProgramWithIL(context, image, bytes, &code);
  NATIVE(code);
  NATIVE(clBuildProgram(program, 1, &handle, "", NULL, NULL));
  kernel = clCreateKernel(program, "triple", &code);
  NATIVE(code);
}

void* native_triple(void* after, int* values, int count) {
  cl_event waits[] = {after};
  cl_event done = NULL;
  const size_t one = 1;
  // This call takes SVM, and on Intel's drivers and PoCL also USM.
  NATIVE(clSetKernelArgSVMPointer(kernel, 0, values));
  NATIVE(clSetKernelArg(kernel, 1, sizeof count, &count));
  NATIVE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 1, waits, &done));
  return done;
}
