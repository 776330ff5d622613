// OMPT's callbacks in both forms, and its trace records.
// RUN: %cc %s -o %t -Wl,--export-dynamic-symbol=ompt_start_tool
// RUN: env FORM=emi %run %t | FileCheck %s --check-prefixes=CHECK,EMI
// RUN: env FORM=plain %run %t | FileCheck %s --check-prefixes=CHECK,PLAIN
//
// CHECK: case region
// CHECK-NEXT: initialize device 0
// CHECK-NEXT: load on device 0
// CHECK-NEXT: target 1 begins on device 0
// EMI-NEXT: begins: operation 1, 40 bytes, host to device
// CHECK-NEXT: operation 1, 40 bytes, host to device
// EMI-NEXT: begins: operation 2, 40 bytes, host to device
// CHECK-NEXT: operation 2, 40 bytes, host to device
// EMI-NEXT: begins: submit 3 teams
// CHECK-NEXT: submit 3 teams
// EMI-NEXT: begins: operation 3, 40 bytes, device to host
// CHECK-NEXT: operation 3, 40 bytes, device to host
// EMI-NEXT: begins: operation 4, 40 bytes, device to host
// CHECK-NEXT: operation 4, 40 bytes, device to host
// CHECK-NEXT: target 1 ends on device 0
//
// CHECK: case data_constructs
// CHECK: target 2 begins
// CHECK: operation 1, 4 bytes
// CHECK: target 4 begins
// CHECK: operation 2, 4 bytes
// CHECK: target 9 begins
// CHECK: target 9 ends
// CHECK: target 11 begins
// CHECK: operation 3, 4 bytes
// CHECK: operation 4, 4 bytes
// CHECK: target 11 ends
//
// CHECK: case routines
// CHECK-NOT: target
// CHECK: operation 1, 64 bytes, host to device
// CHECK: operation 2, 8 bytes, host to device
// CHECK: operation 5, 8 bytes, host to device
// CHECK: operation 6, 0 bytes
// CHECK: operation 4, 0 bytes, device to host
//
// CHECK: PASS
// CHECK-NEXT: the last buffer has 3 records
// CHECK-NEXT: finalize device 0
// CHECK-NEXT: finalize the tool
// PLAIN-NOT: begins:

#include <omp-tools.h>

#include "expect.h"

enum { kRecordsInBuffer = 4, kMostRecords = 64 };

static bool is_quiet;
static bool is_exiting;
static ompt_device_t* device;
static ompt_function_lookup_t device_lookup;
#define ENTRY(name) ((name##_t)device_lookup(#name))

static void* last_allocation;
static ompt_id_t open_target;
static ompt_id_t kernel_id;
static ompt_record_ompt_t records[kMostRecords];
static int record_count;
static int buffers_out;

#define SAY(...) (is_quiet ? 0 : printf(__VA_ARGS__))

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int number,
                      ompt_data_t* task, ompt_id_t id, const void* caller) {
  SAY("target %d %s on device %d\n", kind, endpoint == ompt_scope_begin ? "begins" : "ends",
      number);
  EXPECT(task != NULL && caller != NULL && id != 0);
  EXPECT_EQ(open_target, endpoint == ompt_scope_begin ? 0 : id);
  open_target = endpoint == ompt_scope_begin ? id : 0;
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int number,
                          ompt_data_t* task, ompt_data_t* target_task, ompt_data_t* target,
                          const void* caller) {
  static ompt_id_t last = 1000;
  if (endpoint == ompt_scope_begin) {
    EXPECT_EQ(target->value, 0);
    target->value = ++last;
  }
  on_target(kind, endpoint, number, task, target->value, caller);
}

static const char* side(int number) {
  return number == omp_get_initial_device() ? "host" : "device";
}

static void on_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t type, void* from,
                    int from_device, void* to, int to_device, size_t bytes, const void* caller) {
  SAY("operation %d, %zu bytes, %s to %s\n", type, bytes, side(from_device), side(to_device));
  EXPECT_EQ(target, open_target);
  if (type == ompt_target_data_alloc) {
    last_allocation = to;
  } else if (type == ompt_target_data_delete) {
    EXPECT_EQ(from, last_allocation);
  }
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t* target_task,
                        ompt_data_t* target, ompt_id_t* id, ompt_target_data_op_t type, void* from,
                        int from_device, void* to, int to_device, size_t bytes,
                        const void* caller) {
  if (endpoint == ompt_scope_begin) {
    SAY("begins: ");
    *id = 77;
  } else if (endpoint == ompt_scope_end) {
    EXPECT_EQ(*id, 77);
  }
  on_data(target->value, *id, type, from, from_device, to, to_device, bytes, caller);
}

static void on_submit(ompt_id_t target, ompt_id_t id, unsigned teams) {
  SAY("submit %u teams\n", teams);
  EXPECT_EQ(target, open_target);
  kernel_id = id;
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t* target, ompt_id_t* id,
                          unsigned teams) {
  if (endpoint == ompt_scope_begin) {
    SAY("begins: ");
    *id = 88;
  }
  on_submit(target->value, *id, teams);
}

static void on_initialize(int number, const char* type, ompt_device_t* given,
                          ompt_function_lookup_t lookup, const char* documentation) {
  printf("initialize device %d\n", number);
  device = given;
  device_lookup = lookup;
}

static void on_load(int number, const char* file, int64_t offset, void* address_in_file,
                    size_t bytes, void* image, void* on_device, uint64_t id) {
  printf("load on device %d\n", number);
  EXPECT(bytes > 0 && image != NULL);
}

static void on_finalize(int number) {
  printf("finalize device %d\n", number);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t* data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define SET(event, callback) \
  EXPECT_EQ(set(ompt_callback_##event, (ompt_callback_t)(callback)), ompt_set_always)
  SET(device_initialize, on_initialize);
  SET(device_load, on_load);
  SET(device_finalize, on_finalize);
  if (strcmp(getenv("FORM"), "emi") == 0) {
    SET(target_emi, on_target_emi);
    SET(target_data_op_emi, on_data_emi);
    SET(target_submit_emi, on_submit_emi);
  } else {
    SET(target, on_target);
    SET(target_data_op, on_data);
    SET(target_submit, on_submit);
  }
  return 1;
}

static void finalize(ompt_data_t* data) {
  printf("finalize the tool\n");
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize};
  return &tool;
}

static void lend_buffer(int number, ompt_buffer_t** buffer, size_t* bytes) {
  *bytes = kRecordsInBuffer * sizeof(ompt_record_ompt_t) + 7;
  *buffer = malloc(*bytes);
  buffers_out++;
}

static void read_buffer(int number, ompt_buffer_t* buffer, size_t bytes,
                        ompt_buffer_cursor_t cursor, int is_ours) {
  const int before = record_count;
  do {
    EXPECT_EQ(ENTRY(ompt_get_record_type)(buffer, cursor), ompt_record_ompt);
    records[record_count++] = *ENTRY(ompt_get_record_ompt)(buffer, cursor);
  } while (ENTRY(ompt_advance_buffer_cursor)(device, buffer, bytes, cursor, &cursor));
  if (is_exiting) {
    printf("the last buffer has %d records\n", record_count - before);
  }
  free(buffer);
  buffers_out -= is_ours;
}

static void region(void) {
  int values[10] = {0};
#pragma omp target teams distribute num_teams(3) map(tofrom : values)
  for (int i = 0; i < 10; i++) {
    values[i] = i;
  }
  EXPECT_EACH(i, 10, values[i], i);
}

static void data_constructs(void) {
  static int value = 1;
#pragma omp target enter data map(alloc : value)
#pragma omp target update to(value)
#pragma omp target map(value) nowait depend(out : value)
  value += 1;
#pragma omp target exit data map(from : value) nowait depend(in : value)
#pragma omp taskwait
  EXPECT_EQ(value, 2);
}

static void routines(void) {
  double value = 1;
  void* memory = omp_target_alloc(64, 0);
  EXPECT_EQ(last_allocation, memory);
  omp_target_memcpy(memory, &value, sizeof value, 0, 0, 0, omp_get_initial_device());
  omp_target_associate_ptr(&value, memory, sizeof value, 0, 0);
  omp_target_disassociate_ptr(&value, 0);
  omp_target_free(memory, 0);
}

static void tracing(void) {
  is_quiet = true;
  EXPECT(ENTRY(ompt_get_device_num_procs)(device) > 0);
  EXPECT_EQ(ENTRY(ompt_set_trace_ompt)(device, 1, ompt_callback_mutex_acquire), ompt_set_never);
  EXPECT(ENTRY(ompt_set_trace_ompt)(device, 1, 0) >= ompt_set_sometimes);
  EXPECT(ENTRY(ompt_start_trace)(device, lend_buffer, read_buffer));

  const double wall_before = omp_get_wtime();
  const ompt_device_time_t before = ENTRY(ompt_get_device_time)(device);
  region();
  const ompt_device_time_t after = ENTRY(ompt_get_device_time)(device);
  EXPECT_EQ(record_count, kRecordsInBuffer);
  EXPECT(ENTRY(ompt_flush_trace)(device));
  EXPECT_EQ(buffers_out, 0);

  // The region's beginning, an allocation, an upload, the kernel, a download, a release, its end.
  EXPECT_EQ(record_count, 7);
  EXPECT_EACH(i, 7, records[i].target_id, records[0].target_id);
  EXPECT_EACH(i, 7, records[i].time >= before && records[i].time <= after, true);
  const ompt_record_target_kernel_t kernel = records[3].record.target_kernel;
  EXPECT_EQ(records[3].type, ompt_callback_target_submit);
  EXPECT_EQ(kernel.host_op_id, kernel_id);
  EXPECT_EQ(kernel.granted_num_teams, has_feature("host") ? 1 : 3);
  EXPECT(records[2].record.target_data_op.end_time <= records[3].time);
  EXPECT(records[3].time < kernel.end_time && kernel.end_time <= records[4].time);
  EXPECT_EQ(records[6].record.target.endpoint, ompt_scope_end);
  const double translated = ENTRY(ompt_translate_time)(device, kernel.end_time);
  EXPECT(translated > wall_before - 1 && translated < omp_get_wtime() + 1);

  EXPECT(ENTRY(ompt_pause_trace)(device, 1));
  region();
  EXPECT(ENTRY(ompt_pause_trace)(device, 0));
  EXPECT(ENTRY(ompt_stop_trace)(device));
  region();
  EXPECT_EQ(record_count, 7);

  // What is left in a buffer comes before the device is finalised.
  ENTRY(ompt_start_trace)(device, lend_buffer, read_buffer);
  region();
  is_exiting = true;
}

int main(int argc, char** argv) {
  CASE(region);
  CASE(data_constructs);
  CASE(routines);
  CASE(tracing);
  return finish();
}
