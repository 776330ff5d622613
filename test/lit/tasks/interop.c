// The interop construct: its dependences, and the properties of its object.
// RUN: %cc %s -o %t && %run %t
//
// Stock supports NVIDIA alone, and ignores the dependences.
// UNSUPPORTED: stock-library

#include <unistd.h>

#include "device_memory.h"

static int value, link_token;

// Sets value on the device, but late enough that a missing dependence shows.
static void produce_slowly(int wanted) {
#pragma omp task depend(out : value)
  usleep(100 * 1000);
#pragma omp target nowait depend(inout : value) map(from : value)
  value = wanted;
}

// With targetsync, the construct generates an empty task that carries its dependences.
static void dependences_order_tasks(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    omp_interop_t object = omp_interop_none;
    produce_slowly(1);
#pragma omp interop init(targetsync : object) depend(in : value)
    EXPECT_EQ(value, 1);

    // Only the interop construct connects the consumer to the producer.
    produce_slowly(2);
#pragma omp interop use(object) nowait depend(in : value) depend(out : link_token)
#pragma omp task depend(in : link_token)
    EXPECT_EQ(value, 2);
#pragma omp taskwait

    produce_slowly(3);
#pragma omp interop destroy(object) depend(in : value)
    EXPECT_EQ(value, 3);
    EXPECT_EQ(object, omp_interop_none);
  }
}

static void an_object_is_ready_for_the_tasks_that_follow_init(void) {
  omp_interop_t object = omp_interop_none;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp interop init(targetsync : object) nowait depend(out : link_token)
#pragma omp task depend(inout : link_token)
    EXPECT_EQ(omp_get_interop_int(object, omp_ipr_device_num, NULL), DEVICE);
#pragma omp taskwait
#pragma omp interop destroy(object) nowait depend(inout : link_token)
  }
  EXPECT_EQ(object, omp_interop_none);
}

static void an_object_describes_its_device(void) {
  for (int device = 0; device < omp_get_num_devices(); device++) {
    omp_interop_t object = omp_interop_none;
    int code = omp_irc_other;
#pragma omp interop init(target : object) device(device)
    EXPECT_EQ(omp_get_interop_int(object, omp_ipr_device_num, &code), device);
    EXPECT_EQ(code, omp_irc_success);
    EXPECT(omp_get_num_interop_properties(object) >= 0);

    const char* vendor = omp_get_interop_str(object, omp_ipr_vendor_name, &code);
    EXPECT(vendor != NULL && code == omp_irc_success);
    EXPECT(!has_feature("cuda") || strcmp(vendor, "nvidia") == 0);
    EXPECT(!has_feature("amdgpu") || strcmp(vendor, "amd") == 0);
    EXPECT_EQ(strcmp(omp_get_interop_name(object, omp_ipr_device_num), "device_num"), 0);
    EXPECT(omp_get_interop_type_desc(object, omp_ipr_device_num) != NULL);
#pragma omp interop destroy(object)
  }
}

static void a_gpu_hands_out_its_queue(void) {
  SKIP_IF(!has_feature("gpu") || has_feature("wrap-minimal"), "there are no native handles");
  omp_interop_t first = omp_interop_none, second = omp_interop_none;
#pragma omp interop init(targetsync : first) init(targetsync : second)
  int code = omp_irc_other;
  void* queue = omp_get_interop_ptr(first, omp_ipr_targetsync, &code);
  EXPECT(queue != NULL && code == omp_irc_success);
  EXPECT(queue != omp_get_interop_ptr(second, omp_ipr_targetsync, &code));
#pragma omp interop destroy(first) destroy(second)
}

static void a_wrong_question_gets_its_code(void) {
  omp_interop_t object = omp_interop_none;
  int code = omp_irc_success;
  EXPECT_EQ(omp_get_interop_int(object, omp_ipr_device_num, &code), 0);
  EXPECT_EQ(code, omp_irc_empty);

#pragma omp interop init(target : object)
  EXPECT_EQ(omp_get_interop_int(object, omp_ipr_vendor_name, &code), 0);
  EXPECT_EQ(code, omp_irc_type_str);
  EXPECT_EQ(omp_get_interop_str(object, omp_ipr_device_num, &code), NULL);
  EXPECT_EQ(code, omp_irc_type_int);
  EXPECT_EQ(omp_get_interop_ptr(object, (omp_interop_property_t)(omp_ipr_first - 1), &code), NULL);
  EXPECT_EQ(code, omp_irc_out_of_range);
#pragma omp interop destroy(object)
}

int main(int argc, char** argv) {
  CASE(dependences_order_tasks);
  CASE(an_object_is_ready_for_the_tasks_that_follow_init);
  CASE(an_object_describes_its_device);
  CASE(a_gpu_hands_out_its_queue);
  CASE(a_wrong_question_gets_its_code);
  return finish();
}
