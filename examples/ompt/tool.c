// A small profiler: it counts constructs by their callbacks, and adds up kernels' and copies' times
// from each device's trace.
//
//   clang-19 -shared -fPIC tool.c -o tool.so
//   OMP_TOOL_LIBRARIES=./tool.so ./program
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBufferBytes = 64 * 1024, kMostDevices = 256 };

static ompt_device_t* devices[kMostDevices];
static ompt_get_record_ompt_t get_record;
static ompt_advance_buffer_cursor_t advance_cursor;

static atomic_ulong constructs, kernels, kernel_time, copied_bytes, copy_time;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t* task, ompt_data_t* target_task, ompt_data_t* target,
                      const void* caller) {
  if (endpoint == ompt_scope_begin) {
    target->value = ++constructs;
  }
}

static void lend_buffer(int device, ompt_buffer_t** buffer, size_t* bytes) {
  *buffer = malloc(kBufferBytes);
  *bytes = *buffer != NULL ? kBufferBytes : 0;
}

static void count_record(const ompt_record_ompt_t* record) {
  const ompt_record_target_data_op_t* data = &record->record.target_data_op;
  if (record->type == ompt_callback_target_submit_emi) {
    kernels++;
    kernel_time += record->record.target_kernel.end_time - record->time;
  } else if (data->optype == ompt_target_data_transfer_to_device ||
             data->optype == ompt_target_data_transfer_from_device) {
    copied_bytes += data->bytes;
    copy_time += data->end_time - record->time;
  }
}

static void read_buffer(int device, ompt_buffer_t* buffer, size_t bytes,
                        ompt_buffer_cursor_t cursor, int is_ours) {
  for (int has_more = bytes > 0; has_more;) {
    count_record(get_record(buffer, cursor));
    has_more = advance_cursor(devices[device], buffer, bytes, cursor, &cursor);
  }
  if (is_ours) {
    free(buffer);
  }
}

static void on_device(int number, const char* type, ompt_device_t* device,
                      ompt_function_lookup_t lookup, const char* documentation) {
  devices[number] = device;
  get_record = (ompt_get_record_ompt_t)lookup("ompt_get_record_ompt");
  advance_cursor = (ompt_advance_buffer_cursor_t)lookup("ompt_advance_buffer_cursor");
  ompt_set_trace_ompt_t set_trace = (ompt_set_trace_ompt_t)lookup("ompt_set_trace_ompt");
  set_trace(device, 1, ompt_callback_target_submit_emi);
  set_trace(device, 1, ompt_callback_target_data_op_emi);
  ((ompt_start_trace_t)lookup("ompt_start_trace"))(device, lend_buffer, read_buffer);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t* data) {
  ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
  set_callback(ompt_callback_device_initialize, (ompt_callback_t)on_device);
  set_callback(ompt_callback_target_emi, (ompt_callback_t)on_target);
  return 1;
}

static void finalize(ompt_data_t* data) {
  printf("%lu constructs; %lu kernels in %lu ns; %lu bytes copied in %lu ns\n", constructs + 0,
         kernels + 0, kernel_time + 0, copied_bytes + 0, copy_time + 0);
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize};
  return &tool;
}
