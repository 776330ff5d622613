// Compiles a kernel template for the default device while the program runs, and launches it on data
// that OpenMP has mapped.
//
//   gantry-cc examples/runtime_compile/*.c -o runtime_compile && ./runtime_compile
#include <gantry/gantry.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static const char* const kSource =
    "template <class T>\n"
    "__global__ void reverse_and_scale(T* values, T factor) {\n"
    "  __shared__ T tile[TILE];\n"
    "  T* own = values + blockIdx.x * TILE + threadIdx.x;\n"
    "  tile[threadIdx.x] = *own;\n"
    "  __syncthreads();\n"
    "  *own = factor * tile[TILE - 1 - threadIdx.x];\n"
    "}\n";

static void check(gantry_error_code code) {
  if (code != GANTRY_SUCCESS) {
    fprintf(stderr, "%s\n", gantry_last_error());
    exit(1);
  }
}

static gantry_module_handle compile_for(int device, const char* name, const char* option) {
  gantry_device_properties properties;
  check(gantry_device_get_properties(device, &properties));
  const gantry_compile_request request = {
      .architecture = properties.architecture,
      .source = {"reverse.cu", kSource},
      .options = &option,
      .option_count = 1,
      .name_expressions = &name,
      .name_expression_count = 1,
  };
  gantry_compilation_handle compilation;
  check(gantry_compile(&request, &compilation));

  // gantry_compilation_save would write this image to a file, for a machine with no compiler.
  const void* image;
  size_t bytes;
  gantry_module_handle module;
  check(gantry_compilation_get_image(compilation, &image, &bytes));
  check(gantry_module_load(image, bytes, &module));
  check(gantry_compilation_release(compilation));
  return module;
}

int main(void) {
  int device = omp_get_default_device();
  gantry_module_handle module = compile_for(device, "reverse_and_scale<float>", "-DTILE=64");
  gantry_kernel_handle kernel;
  check(gantry_module_get_kernel(module, device, "reverse_and_scale<float>", &kernel));

  float values[256];
#pragma omp target data map(from : values)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 256; i++) {
      values[i] = i;
    }
    float* on_device = omp_get_mapped_ptr(values, device);
    float factor = 2;
    gantry_argument arguments[] = {GANTRY_ARGUMENT(on_device), GANTRY_ARGUMENT(factor)};
    gantry_grid grid = {.blocks = {4}, .threads = {64}};
    check(gantry_kernel_launch(kernel, &grid, arguments, 2, NULL));
  }
  check(gantry_module_unload(module));

  bool passed = true;
  for (int i = 0; i < 256; i++) {
    passed = passed && values[i] == 2 * (i ^ 63);
  }
  puts(passed ? "PASS" : "FAIL");
  return passed ? 0 : 1;
}
