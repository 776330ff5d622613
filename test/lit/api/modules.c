// Modules made of the conformance suite's images, in each vendor's own format.
// RUN: %cc %s -o %t && cd %build/test/kernels
// RUN: %run %t
// RUN: %if cuda %{ env IMAGE=sm_90.ptx %run %t %}
//
// An image is built on a device once, and only when it is first needed there.
// RUN: env GANTRY_LOG=trace %run %t many_threads_build_once 2>&1 | FileCheck %s --check-prefix=LAZY
// LAZY-NOT: load image
// LAZY: loaded
// LAZY: device 0: load image
// LAZY-NOT: : load image
// RUN: env GANTRY_LOG=trace GANTRY_LAZY_LOAD=off %run %t many_threads_build_once 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EAGER
// EAGER: device 0: load image
// EAGER: case many_threads_build_once
// EAGER: device 0: load image
// EAGER: loaded
// EAGER-NOT: : load image
//
// The images are for gfx90a, gfx942, gfx1100 and sm_90.
// UNSUPPORTED: amdgpu && !gfx90a && !gfx942 && !gfx1100, cuda && !sm_90

#include "api.h"
#include "conformance_image.h"

typedef unsigned long long u64;

static const gantry_grid kOneThread = {{1}, {1}};

static const char* image_path(void) {
  return getenv("IMAGE") ? getenv("IMAGE") : conformance_image();
}

static char* read_image(size_t* bytes) {
  enum { kMostBytes = 1 << 20 };
  char* image = malloc(kMostBytes);
  FILE* file = fopen(image_path(), "rb");
  *bytes = fread(image, 1, kMostBytes, file);
  fclose(file);
  return image;
}

static gantry_module_handle load(void) {
  gantry_module_handle module = {0};
  EXPECT_OK(gantry_module_load_file(image_path(), &module));
  return module;
}

static gantry_kernel_handle kernel_of(gantry_module_handle module, const char* name) {
  gantry_kernel_handle kernel = {0};
  EXPECT_OK(gantry_module_get_kernel(module, DEVICE, name, &kernel));
  return kernel;
}

static u64 value_of(gantry_module_handle module, int device, const char* name) {
  gantry_symbol_handle symbol = {0};
  u64 value = 0;
  EXPECT_OK(gantry_module_get_symbol(module, device, name, &symbol));
  EXPECT_OK(gantry_symbol_read(symbol, 0, &value, sizeof value));
  return value;
}

static void bump(gantry_module_handle module, u64 step) {
  gantry_argument argument = GANTRY_ARGUMENT(step);
  EXPECT_OK(
      gantry_kernel_launch(kernel_of(module, "bump_counter"), &kOneThread, &argument, 1, NULL));
}

static void a_kernel_shares_mapped_data_with_regions(void) {
  size_t bytes;
  char* image = read_image(&bytes);
  gantry_module_handle module;
  EXPECT_OK(gantry_module_load(image, bytes, &module));
  memset(image, 0, bytes);
  free(image);

  enum { kCount = 300 };
  u64 values[kCount];
#pragma omp target data map(from : values)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < kCount; i++) {
      values[i] = i;
    }
    u64* data = device_address(values);
    u64 addend = 1000;
    u64 count = kCount;
    gantry_argument arguments[] = {GANTRY_ARGUMENT(data), GANTRY_ARGUMENT(data),
                                   GANTRY_ARGUMENT(addend), GANTRY_ARGUMENT(count)};
    gantry_grid grid = has_feature("gpu") ? (gantry_grid){{3}, {64}} : kOneThread;
    EXPECT_OK(gantry_kernel_launch(kernel_of(module, "add"), &grid, arguments, 4, NULL));
  }
  EXPECT_EACH(i, kCount, values[i], 1000 + i);
  EXPECT_OK(gantry_module_unload(module));
}

static void each_load_and_device_has_its_own_variables(void) {
  gantry_module_handle first = load();
  gantry_module_handle second = load();
  bump(first, 8);
  EXPECT_EQ(value_of(first, DEVICE, "counter"), 50);
  EXPECT_EQ(value_of(second, DEVICE, "counter"), 42);
  EXPECT_EQ(value_of(second, DEVICE, "constructed"), 12);
  if (omp_get_num_devices() > 1) {
    EXPECT_EQ(value_of(first, 1, "counter"), 42);
  }
  EXPECT_OK(gantry_module_unload(first));
  EXPECT_OK(gantry_module_unload(second));
}

static void unloading_waits_for_a_stream_and_runs_destructors(void) {
  gantry_module_handle module = load();
  u64* number = omp_target_alloc(sizeof(u64), DEVICE);
  u64 result = 0;
  upload(number, &result, sizeof result);
  gantry_symbol_handle farewell;
  EXPECT_OK(gantry_module_get_symbol(module, DEVICE, "farewell", &farewell));
  EXPECT_OK(gantry_symbol_write(farewell, 0, &number, sizeof number));

  gantry_stream_handle stream;
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  gantry_kernel_handle append = kernel_of(module, "append_digit");
  for (u64 digit = 1, delay = scaled(100000, 100); digit <= 3; digit++) {
    gantry_argument arguments[] = {GANTRY_ARGUMENT(number), GANTRY_ARGUMENT(digit),
                                   GANTRY_ARGUMENT(delay)};
    EXPECT_OK(gantry_kernel_launch(append, &kOneThread, arguments, 3, &stream));
  }
  EXPECT_OK(gantry_module_unload(module));
  download(&result, number, sizeof result);
  EXPECT_EQ(result, ((1 * 31 + 2) * 31 + 3) * 100 + 12);
  EXPECT_OK(gantry_stream_release(stream));
  omp_target_free(number, DEVICE);
}

static void grids_shared_memory_and_small_arguments(void) {
  SKIP_IF(!has_feature("gpu"), "the CPU's image has no such kernels");
  gantry_module_handle module = load();
  enum { kCount = 2 * 3 * 2 * 4 * 2 * 3 };
  u64* to = omp_target_alloc(kCount * sizeof(u64), DEVICE);
  u64 got[kCount];

  gantry_argument argument = GANTRY_ARGUMENT(to);
  gantry_grid cube = {{2, 3, 2}, {4, 2, 3}};
  EXPECT_OK(gantry_kernel_launch(kernel_of(module, "store_shape"), &cube, &argument, 1, NULL));
  download(got, to, sizeof got);
  EXPECT_EACH(i, kCount, got[i], 0x020403020203);

  unsigned char a = 1, d = 4;
  unsigned short b = 2;
  unsigned c = 3;
  double e = 2;
  gantry_argument mixed[] = {GANTRY_ARGUMENT(a), GANTRY_ARGUMENT(to), GANTRY_ARGUMENT(b),
                             GANTRY_ARGUMENT(c), GANTRY_ARGUMENT(d),  GANTRY_ARGUMENT(e)};
  EXPECT_OK(gantry_kernel_launch(kernel_of(module, "store_mixed"), &kOneThread, mixed, 6, NULL));

  u64 count = 5;
  gantry_argument arguments[] = {GANTRY_ARGUMENT(to), GANTRY_ARGUMENT(count)};
  gantry_grid block = {{1}, {128}, 5 * sizeof(u64)};
  EXPECT_OK(gantry_kernel_launch(kernel_of(module, "reverse"), &block, arguments, 2, NULL));
  download(got, to, sizeof got);
  EXPECT_EACH(i, count, got[i], i == 0 ? 1LL << 62 : 5 - i);
  omp_target_free(to, DEVICE);
  EXPECT_OK(gantry_module_unload(module));
}

static void properties_are_the_kernels_own(void) {
  SKIP_IF(!has_feature("gpu"), "the CPU's image has no such kernels");
  gantry_module_handle module = load();
  gantry_device_properties device;
  EXPECT_OK(gantry_device_get_properties(DEVICE, &device));
  EXPECT(device.type == (has_feature("cpu-driver") ? GANTRY_DEVICE_CPU : GANTRY_DEVICE_GPU) &&
         has_feature(device.plugin));

  gantry_kernel_handle reverse = kernel_of(module, "reverse");
  gantry_kernel_properties plain, sharing, wide;
  EXPECT_OK(gantry_kernel_get_properties(kernel_of(module, "nothing"), &plain));
  EXPECT_OK(gantry_kernel_get_properties(kernel_of(module, "store_mixed"), &wide));
  EXPECT_OK(gantry_kernel_get_properties(reverse, &sharing));
  EXPECT_EQ(plain.static_shared_bytes, 0);
  EXPECT_EQ(sharing.static_shared_bytes, 1024);
  EXPECT_EQ(sharing.max_dynamic_shared_bytes, device.max_shared_bytes - 1024);
  EXPECT(sharing.max_threads_per_block >= 128);
  EXPECT_EQ(sharing.warp_size, device.warp_size);

  uint32_t most = sharing.max_dynamic_shared_bytes;
  uint32_t roomy, cramped, none;
  EXPECT_OK(gantry_kernel_get_occupancy(reverse, 128, 0, &roomy));
  EXPECT_OK(gantry_kernel_get_occupancy(reverse, 128, most, &cramped));
  EXPECT_OK(gantry_kernel_get_occupancy(reverse, 128, most + 1, &none));
  EXPECT_EQ(none, 0);
  if (has_feature("spirv64")) {
    EXPECT(wide.registers == GANTRY_UNKNOWN && roomy == GANTRY_UNKNOWN);
  } else {
    EXPECT(plain.registers < wide.registers && wide.registers < 256);
    EXPECT(has_feature("wrap-minimal") ? roomy == GANTRY_UNKNOWN
                                       : roomy >= 8 && roomy <= 16 && cramped == 1);
  }
  EXPECT_OK(gantry_module_unload(module));
}

static void many_threads_build_once(void) {
  gantry_module_handle module = load();
  fputs("loaded\n", stderr);
  gantry_kernel_handle found[8];
#pragma omp parallel for num_threads(8)
  for (int i = 0; i < 8; i++) {
    found[i] = kernel_of(module, "nothing");
    EXPECT_OK(gantry_kernel_launch(found[i], &kOneThread, NULL, 0, NULL));
  }
  EXPECT_EACH(i, 8, found[i].id, found[0].id);
  EXPECT_OK(gantry_module_unload(module));
}

static void unloading_while_others_launch(void) {
  gantry_module_handle module = load();
  gantry_kernel_handle nothing = kernel_of(module, "nothing");
  int unloads = 0;
#pragma omp parallel num_threads(4) reduction(+ : unloads)
  {
    gantry_error_code code = GANTRY_SUCCESS;
    for (int round = 0; code == GANTRY_SUCCESS; round++) {
      code = gantry_kernel_launch(nothing, &kOneThread, NULL, 0, NULL);
      unloads += round == 5 && gantry_module_unload(module) == GANTRY_SUCCESS;
    }
    EXPECT_EQ(code, GANTRY_ERROR_INVALID_HANDLE);
  }
  EXPECT_EQ(unloads, 1);
}

static void unknown_names_list_the_nearest(void) {
  gantry_module_handle module = load();
  gantry_kernel_handle kernel;
  gantry_symbol_handle symbol;
  EXPECT_FAILS(gantry_module_get_kernel(module, DEVICE, "bump_conter", &kernel), NOT_FOUND,
               "no kernel 'bump_conter'; the nearest are 'bump_counter', ");
  EXPECT_FAILS(gantry_module_get_symbol(module, DEVICE, "zeroes", &symbol), NOT_FOUND,
               "no variable 'zeroes'; the nearest are 'zeroed', ");
  EXPECT_FAILS(gantry_module_get_kernel(module, DEVICE, "counter", &kernel), NOT_FOUND, "counter");
  EXPECT_FAILS(gantry_module_get_kernel(module, DEVICE, "abort", &kernel), NOT_FOUND, "abort");
  EXPECT_FAILS(gantry_module_get_symbol(module, DEVICE, "add", &symbol), NOT_FOUND, "add");
  EXPECT_OK(gantry_module_unload(module));
}

static void bad_launches_are_refused(void) {
  gantry_module_handle module = load();
  gantry_kernel_handle kernel = kernel_of(module, "bump_counter");
  u64 step = 1;
  gantry_argument good[] = {GANTRY_ARGUMENT(step)};
  gantry_argument null[] = {{NULL, 8}};
  gantry_grid empty = {{0}, {1}};
  gantry_grid wide = {{1}, {1 << 20}};
  gantry_grid hungry = {{1}, {1}, (size_t)1 << 32};
  EXPECT_FAILS(gantry_kernel_launch(kernel, &empty, good, 1, NULL), INVALID_ARGUMENT, "is empty");
  EXPECT_FAILS(gantry_kernel_launch(kernel, &wide, good, 1, NULL), INVALID_ARGUMENT, "the limit");
  EXPECT_FAILS(gantry_kernel_launch(kernel, &hungry, good, 1, NULL), INVALID_ARGUMENT, "shared");
  EXPECT_FAILS(gantry_kernel_launch(kernel, &kOneThread, null, 1, NULL), INVALID_ARGUMENT,
               "kernel 'bump_counter': argument 0 is null");
  EXPECT_FAILS(gantry_kernel_launch(kernel, &kOneThread, good, SIZE_MAX, NULL), INVALID_ARGUMENT,
               "the limit");
  if (omp_get_num_devices() > 1) {
    gantry_stream_handle other;
    EXPECT_OK(gantry_stream_create(1, &other));
    EXPECT_FAILS(gantry_kernel_launch(kernel, &kOneThread, good, 1, &other), INVALID_ARGUMENT,
                 "device 1");
    EXPECT_OK(gantry_stream_release(other));
  }
  EXPECT_EQ(value_of(module, DEVICE, "counter"), 42);
  EXPECT_OK(gantry_module_unload(module));
}

static void bad_images_are_refused(void) {
  gantry_module_handle module;
  EXPECT_FAILS(gantry_module_load_file("gfx1030-v5.hsaco", &module), INVALID_IMAGE,
               "'gfx1030-v5.hsaco': no device can run the image, which is for gfx1030");
  EXPECT_FAILS(gantry_module_load_file("absent", &module), NOT_FOUND, "'absent'");
  EXPECT_FAILS(gantry_module_load_file(".", &module), INVALID_ARGUMENT, "not a regular file");
  EXPECT_FAILS(gantry_module_load("text", 4, &module), INVALID_IMAGE, "no known format");
  EXPECT_FAILS(gantry_module_load("", 0, &module), INVALID_IMAGE, "truncated");
  EXPECT_FAILS(gantry_module_load("", SIZE_MAX, &module), INVALID_ARGUMENT, "the limit is 2 GiB");

  size_t bytes;
  char* image = read_image(&bytes);
  EXPECT_FAILS(gantry_module_load(image, 22, &module), INVALID_IMAGE, "");
  free(image);
}

static void released_handles_are_noticed(void) {
  gantry_module_handle module = load();
  gantry_kernel_handle kernel = kernel_of(module, "nothing");
  gantry_symbol_handle symbol;
  gantry_stream_handle stream;
  EXPECT_OK(gantry_module_get_symbol(module, DEVICE, "counter", &symbol));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_FAILS(gantry_kernel_launch(kernel, &kOneThread, NULL, 0, &stream), INVALID_HANDLE,
               "the stream handle has been released");
  EXPECT_FAILS(gantry_module_unload((gantry_module_handle){kernel.id}), INVALID_HANDLE,
               "the module handle is that of a kernel");
  EXPECT_OK(gantry_module_unload(module));

  gantry_module_handle successor = load();
  EXPECT_FAILS(gantry_module_unload(module), INVALID_HANDLE, "module handle has been released");
  EXPECT_FAILS(gantry_kernel_launch(kernel, &kOneThread, NULL, 0, NULL), INVALID_HANDLE,
               "kernel handle has been released");
  EXPECT_FAILS(gantry_symbol_get(symbol, NULL, NULL), INVALID_HANDLE, "has been released");
  EXPECT_OK(gantry_module_unload(successor));
}

int main(int argc, char** argv) {
  CASE(a_kernel_shares_mapped_data_with_regions);
  CASE(each_load_and_device_has_its_own_variables);
  CASE(unloading_waits_for_a_stream_and_runs_destructors);
  CASE(grids_shared_memory_and_small_arguments);
  CASE(properties_are_the_kernels_own);
  CASE(many_threads_build_once);
  CASE(unloading_while_others_launch);
  CASE(unknown_names_list_the_nearest);
  CASE(bad_images_are_refused);
  CASE(bad_launches_are_refused);
  CASE(released_handles_are_noticed);
  return finish();
}
