// What the C API shares with OpenMP, and what it does not.
//
// RUN: %rtc %S/inputs/counter.cu -o %t.module
// RUN: %cxx %s -o %t
// DEFINE: %{program} = MODULE=%t.module %run %t
// RUN: env %{program} a_region_runs_too
//
// Profilers see its launches, on a stream or not.
// RUN: env GANTRY_SUMMARY=on %{program} launches 2>&1 | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: device time launches to device from device kernel
// SUMMARY-NEXT: {{[0-9.]+ [um]?s}} 41 0 bytes 0 bytes kernel 'bump'
//
// RUN: env LIBOMPTARGET_PROFILE=%t.json %{program} launches
// RUN: python3 %S/../profilers/inputs/read_trace.py %t.json | FileCheck %s --check-prefix=TRACE
// TRACE: routine | loading an image
// TRACE-COUNT-41: kernel | kernel 'bump' | device 0 ({{.+}}), stream {{[0-9]+}} | symbol=bump, teams=1
// TRACE: routine | unloading an image
//
// OMP_TARGET_OFFLOAD hides the devices only from OpenMP.
// RUN: env OMP_TARGET_OFFLOAD=disabled %{program} launches
// RUN: env OMP_TARGET_OFFLOAD=disabled %{program} openmp_has_no_device

#include "inputs/compiled.h"

namespace {

void launches() {
  gantry_module_handle module = {};
  gantry_stream_handle stream = {};
  gantry_symbol_handle symbol = {};
  EXPECT_OK(gantry_module_load_file(getenv("MODULE"), &module));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  const gantry_kernel_handle bump = kernel_of(module, "bump");

  // A launch that is refused does not count, and leaves the times of the others right. The wrapper
  // may accept work before the plugin has seen it.
  if (!has_feature("wrapped")) {
    const char too_short = 0;
    const gantry_argument wrong = GANTRY_ARGUMENT(too_short);
    EXPECT(gantry_kernel_launch(bump, &kOneThread, &wrong, 1, nullptr) != GANTRY_SUCCESS);
    EXPECT(gantry_kernel_launch(bump, &kOneThread, &wrong, 1, &stream) != GANTRY_SUCCESS);
  }

  EXPECT_OK(launch(bump, kOneThread, 1000));
  for (int step = 0; step < 40; ++step) {
    const gantry_argument argument = GANTRY_ARGUMENT(step);
    EXPECT_OK(gantry_kernel_launch(bump, &kOneThread, &argument, 1, &stream));
  }
  EXPECT_OK(gantry_stream_release(stream));

  int count = 0;
  EXPECT_OK(gantry_module_get_symbol(module, DEVICE, "count", &symbol));
  EXPECT_OK(gantry_symbol_read(symbol, 0, &count, sizeof count));
  EXPECT_EQ(count, 1000 + 39 * 40 / 2);
  EXPECT_OK(gantry_module_unload(module));
}

void openmp_has_no_device() {
  gantry_device_properties properties = {};
  EXPECT_OK(gantry_device_get_properties(DEVICE, &properties));
  EXPECT_EQ(omp_get_num_devices(), 0);
  gantry_event_handle event = {};
  EXPECT_FAILS(gantry_device_record_event(DEVICE, &event), UNAVAILABLE, "OMP_TARGET_OFFLOAD");
}

}  // namespace

int main(int argc, char** argv) {
  CASE(a_region_runs_too);
  CASE(launches);
  CASE(openmp_has_no_device);
  return finish();
}
