// A triad and a dot product in OpenMP, beside the same kernels in OpenCL C, on one device and the
// same memory. docs/opencl.md says how to run it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <gantry/gantry.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1 << 22, kRounds = 40, kMostGroups = 256 };

// Each dot product is the usual one for a kind of device, and the fastest counts.
static const char* source =
    "kernel void triad(global double* a, global const double* b, global const double* c) {\n"
    "  size_t i = get_global_id(0);\n"
    "  a[i] = b[i] + 3 * c[i];\n"
    "}\n"
    "kernel void dot_by_groups(global double* sums, global const double* a,\n"
    "                          global const double* b, int count) {\n"
    "  local double parts[256];\n"
    "  double sum = 0;\n"
    "  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) sum += a[i] * b[i];\n"
    "  parts[get_local_id(0)] = sum;\n"
    "  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_local_id(0) < step) parts[get_local_id(0)] += parts[get_local_id(0) + step];\n"
    "  }\n"
    "  if (get_local_id(0) == 0) sums[get_group_id(0)] = parts[0];\n"
    "}\n"
    "kernel void dot_by_slices(global double* sums, global const double* a,\n"
    "                          global const double* b, int count) {\n"
    "  size_t length = count / get_global_size(0), first = get_global_id(0) * length;\n"
    "  double sum = 0;\n"
    "  for (size_t i = first; i < first + length; ++i) sum += a[i] * b[i];\n"
    "  sums[get_global_id(0)] = sum;\n"
    "}\n";

static void require(int holds, const char* what) {
  if (!holds) {
    printf("FAIL: %s\n", what);
    exit(1);
  }
}

#define CALL(call) require((call) == 0, #call)

static cl_command_queue queue;
static double *a, *b, *c, *sums;

static void run(cl_kernel kernel, size_t threads, const size_t* in_group) {
  CALL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, in_group, 0, NULL, NULL));
  CALL(clFinish(queue));
}

static double native_dot(cl_kernel kernel, size_t groups, size_t in_group) {
  run(kernel, groups * in_group, &in_group);
  double sum = 0;
  for (size_t i = 0; i < groups; ++i) {
    sum += sums[i];
  }
  return sum;
}

static void our_triad(double* x, const double* y, const double* z, int count) {
#pragma omp target teams distribute parallel for is_device_ptr(x, y, z)
  for (int i = 0; i < count; ++i) {
    x[i] = y[i] + 3 * z[i];
  }
}

static double our_dot(const double* x, const double* y, int count) {
  double sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(x, y) reduction(+ : sum)
  for (int i = 0; i < count; ++i) {
    sum += x[i] * y[i];
  }
  return sum;
}

static cl_kernel make_kernel(cl_program program, const char* name, double* x, double* y,
                             double* z) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  CALL(clSetKernelArgSVMPointer(kernel, 0, x));
  CALL(clSetKernelArgSVMPointer(kernel, 1, y));
  CALL(clSetKernelArgSVMPointer(kernel, 2, z));
  const int count = kCount;
  require(x == a || clSetKernelArg(kernel, 3, sizeof count, &count) == 0, name);
  return kernel;
}

// Keeps the least time that a statement has taken.
#define TIME(best, statement)                                \
  do {                                                       \
    const double start = omp_get_wtime();                    \
    statement;                                               \
    const double taken = omp_get_wtime() - start;            \
    (best) = (best) == 0 || taken < (best) ? taken : (best); \
  } while (0)

int main(void) {
  const int number = omp_get_default_device();
  gantry_device_properties properties;
  void* context = NULL;
  void* handle = NULL;
  CALL(gantry_device_get_properties(number, &properties));
  CALL(gantry_device_get_native(number, GANTRY_NATIVE_CONTEXT, &context));
  CALL(gantry_device_get_native(number, GANTRY_NATIVE_DEVICE, &handle));
  cl_device_id device = handle;
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CALL(clBuildProgram(program, 1, &device, "", NULL, NULL));

  a = omp_target_alloc(kCount * sizeof *a, number);
  b = omp_target_alloc(kCount * sizeof *b, number);
  c = omp_target_alloc(kCount * sizeof *c, number);
  sums = omp_alloc(kMostGroups * sizeof *sums, llvm_omp_target_host_mem_alloc);
  require(a != NULL && b != NULL && c != NULL && sums != NULL, "allocation");
  double* y = b;
  double* z = c;
#pragma omp target teams distribute parallel for is_device_ptr(y, z)
  for (int i = 0; i < kCount; ++i) {
    y[i] = 1;
    z[i] = 2;
  }
  cl_kernel triad = make_kernel(program, "triad", a, b, c);
  cl_kernel by_groups = make_kernel(program, "dot_by_groups", sums, a, c);
  cl_kernel by_slices = make_kernel(program, "dot_by_slices", sums, a, c);

  const double expected = 14.0 * kCount;
  double ours[2] = {0};
  double theirs[2] = {0};
  for (int round = 0; round < kRounds; ++round) {
    TIME(ours[0], our_triad(a, b, c, kCount));
    TIME(ours[1], require(our_dot(a, c, kCount) == expected, "our results"));
    TIME(theirs[0], run(triad, kCount, NULL));
    TIME(theirs[1], require(native_dot(by_groups, kMostGroups, 256) == expected, "many groups"));
    TIME(theirs[1], require(native_dot(by_groups, 2, 8) == expected, "few groups"));
    TIME(theirs[1], require(native_dot(by_slices, 64, 1) == expected, "slices"));
  }
  printf("%s, %d doubles, best of %d\n", properties.name, kCount, kRounds);
  for (int i = 0; i < 2; ++i) {
    printf("%-6s OpenMP %7.3f ms  OpenCL C %7.3f ms  ratio %.2f\n", i == 0 ? "triad" : "dot",
           ours[i] * 1e3, theirs[i] * 1e3, ours[i] / theirs[i]);
  }
}
