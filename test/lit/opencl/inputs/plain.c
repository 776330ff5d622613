// Runs a kernel through OpenCL alone: in a library's constructor, many times over, or to see how a
// variable is aligned.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void open_device(void) {
  cl_platform_id platform = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

static void build_and_run(void) {
  const char* source = "global int count; kernel void bump(void) { count++; }";
  const size_t one = 1;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "bump", NULL);
  const cl_int code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
  puts(code == CL_SUCCESS ? "launched" : "failed");
  fflush(stdout);
  clFinish(queue);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

#ifdef LIBRARY
__attribute__((constructor)) static void run_at_once(void) {
  open_device();
  build_and_run();
  puts("finished");
}
#else
// One might be aligned by chance.
static void count_misaligned(void) {
  const char* source =
      "global char wide[3] __attribute__((aligned(4096)));"
      "kernel void place(global ulong* address) { *address = (ulong)wide; }";
  const size_t one = 1;
  int misaligned = 0;
  cl_mem answer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(cl_ulong), NULL, NULL);
  for (int round = 0; round < 6; round++) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "place", NULL);
    cl_ulong address = 0;
    clSetKernelArg(kernel, 0, sizeof(void*), (void*)&answer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, answer, CL_TRUE, 0, sizeof address, &address, 0, NULL, NULL);
    misaligned += address % 4096 != 0;
  }
  printf("%d misaligned\n", misaligned);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "align") == 0) {
    open_device();
    count_misaligned();
    return 0;
  }
  if (argc > 1) {
    return dlopen(argv[1], RTLD_NOW) == NULL;
  }
  open_device();
  size_t before = 0;
  for (int round = 0; round < 15; round++) {
    before = round == 5 ? mallinfo2().uordblks : before;
    build_and_run();
  }
  printf("gained %ld bytes a round\n", (long)(mallinfo2().uordblks - before) / 10);
}
#endif
