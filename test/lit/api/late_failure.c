// Work that fails after its call has returned fails every wait for it, an event's too.
// RUN: %cc %s -o %t && cd %build/test/kernels && %run %t
// REQUIRES: host

#include "api.h"
#include "conformance_image.h"

int main(int argc, char** argv) {
  gantry_module_handle module;
  gantry_kernel_handle kernel;
  gantry_stream_handle stream;
  gantry_event_handle event;
  EXPECT_OK(gantry_module_load_file(conformance_image(), &module));
  EXPECT_OK(gantry_module_get_kernel(module, DEVICE, "bump_counter", &kernel));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  const unsigned long long step = 1;
  const gantry_argument argument = GANTRY_ARGUMENT(step);
  EXPECT_OK(gantry_kernel_launch(kernel, &(gantry_grid){{1}, {1}}, &argument, 1, NULL));

  // Only the plugin knows that this kernel is a plain function, which has no grid.
  EXPECT_OK(gantry_kernel_launch(kernel, &(gantry_grid){{2}, {1}}, &argument, 1, &stream));
  if (gantry_stream_record_event(stream, &event) == GANTRY_SUCCESS) {
    EXPECT_FAILS(gantry_event_synchronize(event), DEVICE_LOST, "a plain function");
  }
  for (int time = 0; time < 2; time++) {
    EXPECT_FAILS(gantry_stream_synchronize(stream), DEVICE_LOST, "a plain function");
  }
  return finish();
}
