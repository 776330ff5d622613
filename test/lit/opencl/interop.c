// The application's context, queue and events serve Gantry, and Gantry's events serve it. Each side
// keeps exactly the references that it has taken.
// RUN: %cc %s -o %t -lOpenCL && %run %t

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <unistd.h>

#include "api.h"

#define EXPECT_CL(call) EXPECT_EQ(call, CL_SUCCESS)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;

static cl_uint references_to_event(cl_event event) {
  cl_uint count = 0;
  EXPECT_CL(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

static cl_uint references_to_queue(cl_command_queue queue) {
  cl_uint count = 0;
  EXPECT_CL(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

static cl_command_queue new_queue(cl_context in, cl_queue_properties bits) {
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, bits, 0};
  return clCreateCommandQueueWithProperties(in, device, properties, NULL);
}

static void the_handles_are_the_applications(void) {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  EXPECT_EQ(omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_ifr_opencl);
  EXPECT_EQ(omp_get_interop_ptr(object, omp_ipr_platform, NULL), platform);
  EXPECT_EQ(omp_get_interop_ptr(object, omp_ipr_device, NULL), device);
  EXPECT_EQ(omp_get_interop_ptr(object, omp_ipr_device_context, NULL), context);
  cl_context of_queue = NULL;
  EXPECT_CL(clGetCommandQueueInfo(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL),
                                  CL_QUEUE_CONTEXT, sizeof of_queue, &of_queue, NULL));
  EXPECT_EQ(of_queue, context);
#pragma omp interop destroy(object)
}

static void references_come_and_go(void) {
  cl_command_queue queue = new_queue(context, 0);
  const cl_uint queue_before = references_to_queue(queue);
  gantry_stream_handle stream = {0};
  EXPECT_OK(gantry_stream_adopt(0, queue, &stream));
  EXPECT(references_to_queue(queue) > queue_before);
  EXPECT_OK(gantry_stream_release(stream));
  // A driver lets go of a finished command in its own time.
  for (int tries = 0; tries < 1000 && references_to_queue(queue) != queue_before; ++tries) {
    usleep(1000);
  }
  EXPECT_EQ(references_to_queue(queue), queue_before);
  EXPECT_CL(clReleaseCommandQueue(queue));

  cl_event own = clCreateUserEvent(context, NULL);
  EXPECT_CL(clSetUserEventStatus(own, CL_COMPLETE));
  const cl_uint event_before = references_to_event(own);
  gantry_event_handle event = {0};
  EXPECT_OK(gantry_event_from_native(0, own, &event));
  EXPECT_EQ(references_to_event(own), event_before + 1);
  EXPECT_OK(gantry_event_release(event));
  EXPECT_EQ(references_to_event(own), event_before);
  EXPECT_CL(clReleaseEvent(own));
}

static void an_event_of_ours_outlives_its_release_if_retained(void) {
  gantry_stream_handle stream = {0};
  gantry_event_handle event = {0};
  void* native = NULL;
  EXPECT_OK(gantry_stream_create(0, &stream));
  EXPECT_OK(gantry_stream_record_event(stream, &event));
  EXPECT_OK(gantry_event_to_native(event, &native));
  cl_event kept = native;
  EXPECT_CL(clRetainEvent(kept));
  EXPECT_OK(gantry_event_release(event));
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_CL(clWaitForEvents(1, &kept));
  for (int tries = 0; tries < 1000 && references_to_event(kept) != 1; ++tries) {
    usleep(1000);
  }
  EXPECT_EQ(references_to_event(kept), 1);
  EXPECT_CL(clReleaseEvent(kept));
}

static void an_unordered_queue_is_put_in_order(void) {
  cl_command_queue queue = new_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event own = clCreateUserEvent(context, NULL);
  gantry_stream_handle stream = {0};
  gantry_event_handle copied = {0};
  EXPECT_OK(gantry_stream_adopt(0, queue, &stream));

  int* cells = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
  int* on_device = omp_target_alloc(sizeof(int), 0);
  const int pattern = 77;
  int got = 0;
  *cells = 0;
  EXPECT_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, cells, &pattern, sizeof pattern, 1, &own, NULL));
  EXPECT_OK(gantry_stream_copy(stream, on_device, cells, sizeof(int)));
  EXPECT_OK(gantry_stream_record_event(stream, &copied));
  EXPECT_OK(gantry_device_wait_event(0, copied));
#pragma omp target nowait is_device_ptr(on_device) map(from : got)
  got = *on_device;
  usleep(50 * 1000);
  bool is_complete = true;
  EXPECT_OK(gantry_event_query(copied, &is_complete));
  EXPECT(!is_complete);
  EXPECT_CL(clSetUserEventStatus(own, CL_COMPLETE));
#pragma omp taskwait
  EXPECT_EQ(got, 77);
  EXPECT_OK(gantry_event_release(copied));
  EXPECT_OK(gantry_stream_release(stream));
  omp_target_free(on_device, 0);
}

static void another_contexts_handles_are_refused(void) {
  cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  gantry_stream_handle stream = {0};
  gantry_event_handle event = {0};
  EXPECT_FAILS(gantry_stream_adopt(0, new_queue(other, 0), &stream), INVALID_ARGUMENT, "context");
  EXPECT_FAILS(gantry_event_from_native(0, clCreateUserEvent(other, NULL), &event),
               INVALID_ARGUMENT, "context");
}

int main(int argc, char** argv) {
  EXPECT_CL(clGetPlatformIDs(1, &platform, NULL));
  EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  EXPECT_OK(gantry_device_adopt_context(0, context));
  CASE(the_handles_are_the_applications);
  CASE(references_come_and_go);
  CASE(an_event_of_ours_outlives_its_release_if_retained);
  CASE(an_unordered_queue_is_put_in_order);
  CASE(another_contexts_handles_are_refused);
  return finish();
}
