// Events for OpenMP's work, and OpenMP's work behind events, when tasks start late.
// RUN: %cc %s -o %t -Wl,-z,relro,-z,now && %run %t
// RUN: env OMP_CANCELLATION=true %run %t a_cancelled_region_holds_nothing_up
// UNSUPPORTED: stock-library

#include <unistd.h>

#include "api.h"

static int cell, token;
static int may_go;

static bool queues_wait_for_the_host(void) {
  return !has_feature("cuda") && !has_feature("level_zero") && !has_feature("wrap-no-signal");
}

static void let_go(void) {
  __atomic_store_n(&may_go, 1, __ATOMIC_RELEASE);
}

static void hold(int milliseconds) {
  for (; milliseconds > 0 && !__atomic_load_n(&may_go, __ATOMIC_ACQUIRE); milliseconds--) {
    usleep(1000);
  }
}

// A region cannot call `hold`, but an interop object's task calls its callbacks, even in serial
// code.
int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void*), void*);

static void hold_task(omp_interop_t object, void* milliseconds) {
  hold((intptr_t)milliseconds);
}

// Tasks that depend on `token` start after let_go(), or after that long.
static void stall(intptr_t milliseconds) {
  may_go = 0;
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  ompx_interop_add_completion_callback(object, hold_task, (void*)milliseconds);
#pragma omp interop destroy(object) nowait depend(out : token)
}

// Only a call that blocks where it should not lets this much time pass.
enum { kUntilLetGo = 20000 };

static void append_late(int digit) {
#pragma omp target nowait depend(inout : token) map(cell)
  cell = cell * 10 + digit;
}

static void append_soon(int digit) {
#pragma omp target nowait map(cell)
  cell = cell * 10 + digit;
}

static gantry_event_handle work_so_far(void) {
  gantry_event_handle event = {0};
  EXPECT_OK(gantry_device_record_event(DEVICE, &event));
  return event;
}

static void later_work_follows(void) {
  gantry_event_handle event = work_so_far();
  EXPECT_OK(gantry_device_wait_event(DEVICE, event));
  EXPECT_OK(gantry_event_release(event));
}

static bool is_complete(gantry_event_handle event) {
  bool complete = false;
  EXPECT_OK(gantry_event_query(event, &complete));
  return complete;
}

static void finish_event(gantry_event_handle event) {
  EXPECT_OK(gantry_event_synchronize(event));
  EXPECT_OK(gantry_event_release(event));
}

static void with_no_work_the_event_is_complete(void) {
  gantry_event_handle event = work_so_far();
  EXPECT(is_complete(event));
  finish_event(event);
}

static void the_event_covers_regions_that_have_not_started(void) {
  cell = 0;
  stall(kUntilLetGo);
  append_late(1);
  append_late(2);
  gantry_event_handle event = work_so_far();
  usleep(20000);
  EXPECT(!is_complete(event));
  let_go();
  finish_event(event);
  EXPECT_EQ(cell, 12);
#pragma omp taskwait
}

static void the_event_covers_a_region_without_dependences(void) {
  for (int round = 0; round < 50; round++) {
    cell = round;
    append_soon(3);
    finish_event(work_so_far());
    EXPECT_EQ(cell, round * 10 + 3);
  }
#pragma omp taskwait
}

static void the_event_leaves_out_later_work_and_other_devices(void) {
  cell = 0;
  stall(kUntilLetGo);
  if (omp_get_num_devices() > 1) {
#pragma omp target nowait depend(in : token) device(1)
    {
    }
  }
  append_soon(4);
  gantry_event_handle event = work_so_far();
  append_late(5);
  finish_event(event);
  EXPECT_EQ(cell, 4);
  let_go();
#pragma omp taskwait
}

// In serial code, libomp leaves such a task to the thread that is waiting for the event.
static void a_host_task_between_two_regions_gets_to_run(void) {
  cell = 0;
  stall(30);
  append_late(1);
#pragma omp task depend(inout : token)
  cell = cell * 10 + 2;
  append_late(3);
  finish_event(work_so_far());
  EXPECT_EQ(cell, 123);
#pragma omp taskwait
}

static void the_event_covers_an_asynchronous_copy(void) {
  int *on_device = omp_target_alloc(sizeof(int), DEVICE), seven = 7, got = 0;
  upload(on_device, &seven, sizeof seven);
  omp_depend_t after_stall;
#pragma omp depobj(after_stall) depend(in : token)
  stall(30);
  omp_target_memcpy_async(&got, on_device, sizeof got, 0, 0, HOST, DEVICE, 1, &after_stall);
  finish_event(work_so_far());
  EXPECT_EQ(got, 7);
#pragma omp taskwait
#pragma omp depobj(after_stall) destroy
  omp_target_free(on_device, DEVICE);
}

// Each later region maps what the one before has copied back, so it may not read that early either.
static void later_regions_wait_and_the_host_does_not(void) {
  cell = 0;
  stall(kUntilLetGo);
  append_late(1);
  for (int digit = 2; digit <= 6; digit++) {
    later_work_follows();
    append_soon(digit);
  }
  usleep(20000);
  EXPECT_EQ(cell, 0);
  let_go();
#pragma omp taskwait
  EXPECT_EQ(cell, 123456);
}

static void every_kind_of_later_work_waits(void) {
  int* on_device = omp_target_alloc(sizeof(int), DEVICE);
  for (int kind = 0; kind < 5; kind++) {
    int got = 0;
    cell = kind;
    stall(25);
    append_late(9);
    later_work_follows();
    if (kind == 0) {
#pragma omp target map(to : cell) map(from : got)
      got = cell;
    } else if (kind == 1) {
#pragma omp target data map(to : cell)
      got = peek(&cell);
    } else if (kind == 2) {
      upload(on_device, &cell, sizeof cell);
      download(&got, on_device, sizeof got);
    } else if (kind == 3) {
      omp_target_memcpy_async(on_device, &cell, sizeof cell, 0, 0, DEVICE, HOST, 0, NULL);
#pragma omp taskwait
      download(&got, on_device, sizeof got);
    } else {
      omp_target_memset(on_device, 0, sizeof(int), DEVICE);
      got = cell;
    }
    EXPECT_EQ(got, kind * 10 + 9);
#pragma omp taskwait
  }
  omp_target_free(on_device, DEVICE);
}

// None of them may occupy a thread while it waits, or the earlier region might find none.
static void many_later_regions_leave_room_for_an_earlier(void) {
  enum { kThreads = 10, kEach = 3 };
  static int seen[kThreads * kEach], arrived;
  omp_event_handle_t start;
  cell = may_go = 0;
#pragma omp parallel num_threads(kThreads)
  {
#pragma omp masked
    {
#pragma omp task detach(start) depend(out : token)
      {
      }
      append_late(1);
      append_late(2);
      later_work_follows();
      let_go();
    }
    hold(kUntilLetGo);
#pragma omp for nowait
    for (int i = 0; i < kThreads * kEach; i++) {
#pragma omp target nowait map(to : cell) map(from : seen[i])
      seen[i] = cell;
    }
    if (__atomic_add_fetch(&arrived, 1, __ATOMIC_SEQ_CST) == omp_get_num_threads()) {
      usleep(50000);
      omp_fulfill_event(start);
    }
  }
  EXPECT_EACH(i, kThreads * kEach, seen[i], 12);
}

static void a_stream_waits_for_late_regions(void) {
  int* got = llvm_omp_target_alloc_host(sizeof(int), DEVICE);
  gantry_stream_handle stream = {0};
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
  cell = *got = 0;
#pragma omp target data map(cell)
  {
    stall(queues_wait_for_the_host() ? kUntilLetGo : 30);
    append_late(7);
    append_late(8);
    gantry_event_handle regions = work_so_far(), passed = {0};
    EXPECT_OK(gantry_stream_wait_event(stream, regions));
    EXPECT_OK(gantry_event_release(regions));
    EXPECT_OK(gantry_stream_record_event(stream, &passed));
    EXPECT(!queues_wait_for_the_host() || !is_complete(passed));
    // Without a GPU's queue, submitting is doing.
    if (!has_feature("gpu") || has_feature("wrap-minimal")) {
      let_go();
    }
    EXPECT_OK(gantry_stream_download(stream, got, device_address(&cell), sizeof(int)));
    let_go();
    EXPECT_OK(gantry_stream_synchronize(stream));
    EXPECT_EQ(*got, 78);
    finish_event(passed);
#pragma omp taskwait
  }
  EXPECT_OK(gantry_stream_release(stream));
  llvm_omp_target_free_host(got, DEVICE);
}

// The region runs until the host says so, which it can only if no call has waited for it.
static void a_stream_waits_for_a_running_region(void) {
  SKIP_IF(!has_feature("gpu") || has_feature("wrap-minimal"), "there is no queue to wait");
  int* flags = llvm_omp_target_alloc_host(2 * sizeof(int), DEVICE);
  flags[0] = flags[1] = cell = 0;
  gantry_stream_handle stream = {0}, idle = {0};
  EXPECT_OK(gantry_stream_create(DEVICE, &idle));
  EXPECT_OK(gantry_stream_create(DEVICE, &stream));
#pragma omp target data map(cell)
  {
#pragma omp target nowait is_device_ptr(flags) map(cell)
    {
      while (*(volatile int*)flags == 0) {
      }
      cell = 42;
    }
    gantry_event_handle region = work_so_far();
    EXPECT_OK(gantry_stream_wait_event(stream, region));
    EXPECT_OK(gantry_stream_download(stream, flags + 1, device_address(&cell), sizeof(int)));
    usleep(10000);
    EXPECT_OK(gantry_stream_release(idle));
    EXPECT(!is_complete(region));
    __atomic_store_n(flags, 1, __ATOMIC_RELEASE);
    EXPECT_OK(gantry_stream_release(stream));
    EXPECT_EQ(flags[1], 42);
    finish_event(region);
#pragma omp taskwait
  }
  llvm_omp_target_free_host(flags, DEVICE);
}

// What is put on the object's queue after the construct follows the construct's dependences.
static void a_deferred_interop_construct_holds_its_queue(void) {
  SKIP_IF(!has_feature("gpu") || has_feature("wrap-minimal"), "there is no queue to hold");
  int* got = llvm_omp_target_alloc_host(sizeof(int), DEVICE);
  omp_interop_t object = omp_interop_none;
  cell = *got = 0;
#pragma omp target data map(cell)
  for (int round = 1; round <= 2; round++) {
    stall(queues_wait_for_the_host() ? kUntilLetGo : 30);
    append_late(round);
    if (round == 1) {
#pragma omp interop init(targetsync : object) nowait depend(in : token)
    } else {
#pragma omp interop use(object) nowait depend(in : token)
    }
    gantry_stream_handle stream = {0};
    void* queue = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
    EXPECT_OK(gantry_stream_adopt(DEVICE, queue, &stream));
    EXPECT_OK(gantry_stream_download(stream, got, device_address(&cell), sizeof(int)));
    usleep(10000);
    let_go();
#pragma omp interop use(object)
    EXPECT_EQ(*got, round == 1 ? 1 : 12);
    EXPECT_OK(gantry_stream_release(stream));
#pragma omp taskwait
  }
#pragma omp interop destroy(object)
  llvm_omp_target_free_host(got, DEVICE);
}

static void a_cancelled_region_holds_nothing_up(void) {
  SKIP_IF(!omp_get_cancellation(), "OMP_CANCELLATION is off");
  cell = 0;
#pragma omp parallel num_threads(1)
#pragma omp taskgroup
  {
    stall(kUntilLetGo);
    append_late(1);
#pragma omp task if (0)
    {
#pragma omp cancel taskgroup
    }
    let_go();
  }
  append_soon(2);
  finish_event(work_so_far());
  EXPECT_EQ(cell, 2);
#pragma omp taskwait
}

int main(int argc, char** argv) {
  CASE(with_no_work_the_event_is_complete);
  CASE(the_event_covers_regions_that_have_not_started);
  CASE(the_event_covers_a_region_without_dependences);
  CASE(the_event_leaves_out_later_work_and_other_devices);
  CASE(a_host_task_between_two_regions_gets_to_run);
  CASE(the_event_covers_an_asynchronous_copy);
  CASE(later_regions_wait_and_the_host_does_not);
  CASE(every_kind_of_later_work_waits);
  CASE(many_later_regions_leave_room_for_an_earlier);
  CASE(a_stream_waits_for_late_regions);
  CASE(a_stream_waits_for_a_running_region);
  CASE(a_deferred_interop_construct_holds_its_queue);
  CASE(a_cancelled_region_holds_nothing_up);
  return finish();
}
