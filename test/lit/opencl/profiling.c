// Work is timed with or without the queues' profiling.
// RUN: %cc %s -o %t -lOpenCL && %run %t 1
// RUN: env CHIP_OCL_DISABLE_QUEUE_PROFILING=on GANTRY_SUMMARY=on %run %t 0 2>&1 | FileCheck %s
// CHECK: PASS
// CHECK: the target region in main

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <unistd.h>

#include "api.h"

int main(int argc, char** argv) {
  int ran = 0;
#pragma omp target map(ran)
  ran = 1;
  EXPECT_EQ(ran, 1);

  gantry_stream_handle stream = {0};
  void* queue = NULL;
  cl_command_queue_properties properties = 0;
  EXPECT_OK(gantry_stream_create(0, &stream));
  EXPECT_OK(gantry_stream_get_native(stream, &queue));
  EXPECT_EQ(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
            0);
  EXPECT_EQ((properties & CL_QUEUE_PROFILING_ENABLE) != 0, atoi(argv[1]));

  gantry_event_handle first = {0}, second = {0};
  int64_t nanoseconds = 0;
  const double start = omp_get_wtime();
  EXPECT_OK(gantry_stream_record_timed_event(stream, &first));
  EXPECT_OK(gantry_event_synchronize(first));
  usleep(100 * 1000);
  EXPECT_OK(gantry_stream_record_timed_event(stream, &second));
  EXPECT_OK(gantry_event_synchronize(second));
  EXPECT_OK(gantry_event_get_elapsed(first, second, &nanoseconds));
  EXPECT(nanoseconds > 0 && nanoseconds <= 1e9 * (omp_get_wtime() - start));
  return finish();
}
