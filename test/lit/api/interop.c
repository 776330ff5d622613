// Streams, events and adoption, with no vendor's API: one stream stands in for the application's.
// RUN: %cc %s -o %t && %run %t
// UNSUPPORTED: stock-library

#include "api.h"

enum { kCount = 1000, kBytes = kCount * sizeof(int) };

static bool has_natives(void) {
  return has_feature("gpu") && !has_feature("wrap-minimal");
}

static gantry_stream_handle new_stream(int device) {
  gantry_stream_handle stream = {0};
  EXPECT_OK(gantry_stream_create(device, &stream));
  return stream;
}

static gantry_event_handle record(gantry_stream_handle stream) {
  gantry_event_handle event = {0};
  EXPECT_OK(gantry_stream_record_event(stream, &event));
  return event;
}

// Numbers that go up to the device on one stream, and on and back down on another.
struct journey {
  int* host;
  int* device;
};

static struct journey set_out(gantry_stream_handle stream, int first) {
  struct journey it = {llvm_omp_target_alloc_host(2 * kBytes, DEVICE),
                       omp_target_alloc(2 * kBytes, DEVICE)};
  count_from(first, it.host, kCount);
  EXPECT_OK(gantry_stream_upload(stream, it.device, it.host, kBytes));
  return it;
}

static void come_back(struct journey it, gantry_stream_handle stream, int first) {
  EXPECT_OK(gantry_stream_copy(stream, it.device + kCount, it.device, kBytes));
  EXPECT_OK(gantry_stream_download(stream, it.host + kCount, it.device + kCount, kBytes));
  gantry_event_handle back = record(stream);
  EXPECT_OK(gantry_event_synchronize(back));
  bool is_complete = false;
  EXPECT_OK(gantry_event_query(back, &is_complete));
  EXPECT(is_complete);
  EXPECT_EACH(i, kCount, it.host[kCount + i], first + i);
  EXPECT_OK(gantry_event_release(back));
  llvm_omp_target_free_host(it.host, DEVICE);
  omp_target_free(it.device, DEVICE);
}

// It comes first, while no device is open.
static void a_context_is_adopted_only_before_the_device_opens(void) {
  int any = 0;
  EXPECT_FAILS(gantry_device_adopt_context(0, NULL), INVALID_ARGUMENT, "`context` is null");
  EXPECT_FAILS(gantry_device_adopt_context(HOST, &any), INVALID_ARGUMENT, "host");
  void* context = NULL;
  if (!has_natives() || has_feature("amdgpu")) {
    EXPECT_FAILS(gantry_device_adopt_context(0, &any), UNSUPPORTED, "no native context");
    EXPECT_FAILS(gantry_device_get_native(0, GANTRY_NATIVE_CONTEXT, &context), UNSUPPORTED, "");
    return;
  }
  EXPECT_OK(gantry_device_get_native(0, GANTRY_NATIVE_CONTEXT, &context));
  EXPECT_FAILS(gantry_device_adopt_context(0, context), INVALID_ARGUMENT, "open already");
}

static void one_stream_waits_for_another(void) {
  gantry_stream_handle up = new_stream(DEVICE), down = new_stream(DEVICE);
  for (int round = 0; round < 40; round++) {
    struct journey it = set_out(up, round);
    gantry_event_handle there = record(up);
    EXPECT_OK(gantry_stream_wait_event(down, there));
    EXPECT_OK(gantry_event_release(there));
    come_back(it, down, round);
  }
  EXPECT_OK(gantry_stream_release(up));
  EXPECT_OK(gantry_stream_release(down));
}

static void an_event_outlives_its_stream(void) {
  gantry_stream_handle up = new_stream(DEVICE), down = new_stream(DEVICE);
  struct journey it = set_out(up, 5);
  gantry_event_handle there = record(up);
  EXPECT_OK(gantry_stream_release(up));
  EXPECT_OK(gantry_stream_wait_event(down, there));
  come_back(it, down, 5);
  EXPECT_OK(gantry_event_synchronize(there));
  EXPECT_OK(gantry_event_release(there));
  EXPECT_OK(gantry_stream_release(down));
}

static void a_region_waits_for_a_stream(void) {
  gantry_stream_handle up = new_stream(DEVICE);
  struct journey it = set_out(up, 7);
  gantry_event_handle there = record(up);
  EXPECT_OK(gantry_device_wait_event(DEVICE, there));
  EXPECT_OK(gantry_event_release(there));
  int* values = it.device;
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (int i = 0; i < kCount; i++) {
    values[i] += 100;
  }
  come_back(it, up, 107);
  EXPECT_OK(gantry_stream_release(up));
}

static void pageable_memory_is_copied_in_its_turn(void) {
  gantry_stream_handle stream = new_stream(DEVICE);
  struct journey it = set_out(stream, 9);
  int pageable[kCount] = {0};
  EXPECT_OK(gantry_stream_download(stream, pageable, it.device, kBytes));
  EXPECT_EACH(i, kCount, pageable[i], 9 + i);
  count_from(11, pageable, kCount);
  EXPECT_OK(gantry_stream_upload(stream, it.device, pageable, kBytes));
  come_back(it, stream, 11);
  EXPECT_OK(gantry_stream_release(stream));
}

static void an_event_goes_native_and_comes_back(void) {
  gantry_stream_handle up = new_stream(DEVICE), down = new_stream(DEVICE);
  struct journey it = set_out(up, 13);
  gantry_event_handle there = record(up), imported = {0};
  void *native = NULL, *again = NULL;
  if (has_natives()) {
    EXPECT_OK(gantry_event_to_native(there, &native));
    EXPECT_OK(gantry_event_from_native(DEVICE, native, &imported));
    EXPECT_OK(gantry_event_to_native(imported, &again));
    EXPECT(native != NULL && again == native);
    EXPECT_OK(gantry_stream_wait_event(down, imported));
    EXPECT_OK(gantry_event_release(imported));
  } else {
    EXPECT_FAILS(gantry_event_to_native(there, &native), UNSUPPORTED, "no native events");
    EXPECT_FAILS(gantry_event_from_native(DEVICE, &again, &imported), UNSUPPORTED, "no native");
    EXPECT_OK(gantry_stream_wait_event(down, there));
  }
  come_back(it, down, 13);
  EXPECT_OK(gantry_event_release(there));
  EXPECT_OK(gantry_stream_release(up));
  EXPECT_OK(gantry_stream_release(down));
}

static void an_adopted_queue_is_shared_and_stays_its_owners(void) {
  gantry_stream_handle owner = new_stream(DEVICE), adopted = {0};
  void *native = NULL, *again = NULL;
  if (has_natives()) {
    EXPECT_OK(gantry_stream_get_native(owner, &native));
    EXPECT_OK(gantry_stream_adopt(DEVICE, native, &adopted));
    EXPECT_OK(gantry_stream_get_native(adopted, &again));
    EXPECT_EQ(again, native);
    come_back(set_out(owner, 17), adopted, 17);
    EXPECT_OK(gantry_stream_release(adopted));
  } else {
    EXPECT_FAILS(gantry_stream_get_native(owner, &native), UNSUPPORTED, "no native handles");
    EXPECT_FAILS(gantry_stream_adopt(DEVICE, &again, &adopted), UNSUPPORTED, "no native queues");
  }
  come_back(set_out(owner, 19), owner, 19);
  EXPECT_OK(gantry_stream_release(owner));
}

static void a_released_handle_is_refused(void) {
  gantry_stream_handle stream = new_stream(DEVICE), live = new_stream(DEVICE);
  gantry_event_handle event = record(stream), kept = record(stream), none = {0};
  EXPECT_OK(gantry_event_release(event));
  EXPECT_OK(gantry_stream_release(stream));
  bool is_complete = false;
  void* native = NULL;
  EXPECT_FAILS(gantry_event_query(event, &is_complete), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_event_synchronize(event), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_event_to_native(event, &native), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_event_release(event), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_stream_wait_event(live, event), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_device_wait_event(DEVICE, event), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_stream_wait_event(stream, kept), INVALID_HANDLE, "stream");
  EXPECT_FAILS(gantry_stream_record_event(stream, &none), INVALID_HANDLE, "stream");
  EXPECT_FAILS(gantry_stream_get_native(stream, &native), INVALID_HANDLE, "stream");
  EXPECT_FAILS(gantry_stream_upload(stream, &native, &native, 0), INVALID_HANDLE, "stream");
  EXPECT_FAILS(gantry_event_synchronize(none), INVALID_HANDLE, "event");
  EXPECT_FAILS(gantry_event_synchronize((gantry_event_handle){live.id}), INVALID_HANDLE, "event");
  EXPECT_OK(gantry_event_release(kept));
  EXPECT_OK(gantry_stream_release(live));
}

static void only_a_stream_waits_for_another_devices_event(void) {
  SKIP_IF(omp_get_num_devices() < 2, "there is one device");
  gantry_stream_handle first = new_stream(0), second = new_stream(1);
  gantry_event_handle event = record(first);
  EXPECT_OK(gantry_stream_wait_event(second, event));
  EXPECT_OK(gantry_stream_synchronize(second));
  bool is_complete = false;
  EXPECT_OK(gantry_event_query(event, &is_complete));
  EXPECT(is_complete);
  EXPECT_FAILS(gantry_device_wait_event(1, event), INVALID_ARGUMENT, "not of device 1");
  EXPECT_OK(gantry_event_release(event));
  EXPECT_OK(gantry_stream_release(first));
  EXPECT_OK(gantry_stream_release(second));
}

static void bad_arguments_are_refused(void) {
  gantry_stream_handle stream = new_stream(DEVICE);
  gantry_event_handle event = {0};
  char* block = omp_target_alloc(64, DEVICE);
  char host[128];
  void* native = NULL;
  EXPECT_FAILS(gantry_stream_upload(stream, block, host, 65), INVALID_ARGUMENT, "`to`");
  EXPECT_FAILS(gantry_stream_download(stream, host, block + 1, 64), INVALID_ARGUMENT, "`from`");
  EXPECT_FAILS(gantry_stream_upload(stream, block, NULL, 1), INVALID_ARGUMENT, "`from` is null");
  EXPECT_FAILS(gantry_stream_copy(stream, block, block + 8, 16), INVALID_ARGUMENT, "overlap");
  EXPECT_FAILS(gantry_stream_copy(stream, block, block, SIZE_MAX), INVALID_ARGUMENT, "end of");
  EXPECT_OK(gantry_stream_copy(stream, NULL, NULL, 0));
  EXPECT_FAILS(gantry_stream_record_event(stream, NULL), INVALID_ARGUMENT, "`event` is null");
  EXPECT_FAILS(gantry_device_record_event(HOST, &event), INVALID_ARGUMENT, "host");
  EXPECT_FAILS(gantry_event_from_native(DEVICE, NULL, &event), INVALID_ARGUMENT, "`native`");
  EXPECT_FAILS(gantry_device_get_native(DEVICE, GANTRY_NATIVE_QUEUE, &native), INVALID_ARGUMENT,
               "gantry_stream_get_native");
  omp_target_free(block, DEVICE);
  EXPECT_OK(gantry_stream_release(stream));
}

int main(int argc, char** argv) {
  CASE(a_context_is_adopted_only_before_the_device_opens);
  CASE(one_stream_waits_for_another);
  CASE(an_event_outlives_its_stream);
  CASE(a_region_waits_for_a_stream);
  CASE(pageable_memory_is_copied_in_its_turn);
  CASE(an_event_goes_native_and_comes_back);
  CASE(an_adopted_queue_is_shared_and_stays_its_owners);
  CASE(a_released_handle_is_refused);
  CASE(only_a_stream_waits_for_another_devices_event);
  CASE(bad_arguments_are_refused);
  return finish();
}
