// The application's own context, command list and event serve Gantry, and stay the application's.
// UNSUPPORTED: wrap-minimal
// RUN: %cc %s -o %t -lze_loader && %run %t

#include <level_zero/ze_api.h>

#include "api.h"

#define EXPECT_ZE(call) EXPECT_EQ(call, ZE_RESULT_SUCCESS)

int main(void) {
  uint32_t one = 1;
  ze_driver_handle_t driver = NULL;
  ze_context_handle_t context = NULL;
  EXPECT_ZE(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  EXPECT_ZE(zeDriverGet(&one, &driver));
  EXPECT_ZE(
      zeContextCreate(driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
  EXPECT_OK(gantry_device_adopt_context(0, context));

  void* device = NULL;
  ze_command_list_handle_t list = NULL;
  ze_command_queue_desc_t unordered = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                       .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  gantry_stream_handle stream = {0};
  EXPECT_OK(gantry_device_get_native(0, GANTRY_NATIVE_DEVICE, &device));
  EXPECT_ZE(zeCommandListCreateImmediate(context, device, &unordered, &list));
  EXPECT_ZE(zeCommandListReset(list));
  EXPECT_OK(gantry_stream_adopt(0, list, &stream));

  ze_event_pool_handle_t pool = NULL;
  ze_event_handle_t own = NULL;
  ze_event_pool_desc_t visible = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                  .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1};
  ze_event_desc_t first = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  gantry_event_handle go = {0}, copied = {0};
  EXPECT_ZE(zeEventPoolCreate(context, &visible, 0, NULL, &pool));
  EXPECT_ZE(zeEventCreate(pool, &first, &own));
  EXPECT_OK(gantry_event_from_native(0, own, &go));

  // The simulator stops a list that is given another context's memory, or work out of order.
  int *cells = omp_target_alloc(2 * sizeof(int), 0), pattern = 77, got = 0;
  EXPECT_OK(gantry_stream_wait_event(stream, go));
  EXPECT_ZE(zeCommandListAppendMemoryFill(list, cells, &pattern, 4, 4, NULL, 0, NULL));
  EXPECT_OK(gantry_stream_copy(stream, cells + 1, cells, sizeof(int)));
  EXPECT_OK(gantry_stream_record_event(stream, &copied));
  EXPECT_OK(gantry_device_wait_event(0, copied));
#pragma omp target nowait is_device_ptr(cells) map(from : got)
  got = cells[1];
  bool is_complete = true;
  EXPECT_OK(gantry_event_query(copied, &is_complete));
  EXPECT(!is_complete);
  EXPECT_ZE(zeEventHostSignal(own));
#pragma omp taskwait
  EXPECT_EQ(got, 77);

  EXPECT_OK(gantry_event_release(go));
  EXPECT_OK(gantry_event_release(copied));
  EXPECT_OK(gantry_stream_release(stream));
  EXPECT_ZE(zeEventDestroy(own));
  EXPECT_ZE(zeEventPoolDestroy(pool));
  EXPECT_ZE(zeCommandListDestroy(list));

  // The second device has Gantry's own context.
  if (omp_get_num_devices() > 1) {
    int* other = omp_target_alloc(sizeof(int), 1);
    pattern = 0;
    EXPECT_EQ(omp_target_memcpy(other, cells, sizeof(int), 0, 0, 1, 0), 0);
    EXPECT_EQ(omp_target_memcpy(&pattern, other, sizeof(int), 0, 0, HOST, 1), 0);
    EXPECT_EQ(pattern, 77);
    omp_target_free(other, 1);
  }
  omp_target_free(cells, 0);
  return finish();
}
