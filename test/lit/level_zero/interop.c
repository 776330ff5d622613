// The handles of an interop object work in the application's own Level Zero calls.
// UNSUPPORTED: wrap-minimal
// RUN: %cc %s -o %t -lze_loader && %run %t

#include <level_zero/ze_api.h>

#include "expect.h"

int main(void) {
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  EXPECT_EQ(omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_ifr_level_zero);
  EXPECT_EQ(strcmp(omp_get_interop_str(object, omp_ipr_vendor_name, NULL), "intel"), 0);
  ze_driver_handle_t driver = omp_get_interop_ptr(object, omp_ipr_platform, NULL);
  ze_device_handle_t device = omp_get_interop_ptr(object, omp_ipr_device, NULL);
  ze_context_handle_t context = omp_get_interop_ptr(object, omp_ipr_device_context, NULL);
  ze_command_list_handle_t list = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);

  uint32_t count = 1;
  ze_device_handle_t first = NULL;
  EXPECT_EQ(zeDeviceGet(driver, &count, &first), ZE_RESULT_SUCCESS);
  EXPECT_EQ(first, device);

  enum { kCount = 1000 };
  int* values = omp_target_alloc(kCount * sizeof(int), 0);
  ze_memory_allocation_properties_t memory = {ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  EXPECT_EQ(zeMemGetAllocProperties(context, values, &memory, NULL), ZE_RESULT_SUCCESS);
  EXPECT_EQ(memory.type, ZE_MEMORY_TYPE_DEVICE);

  // Nothing but the construct waits for this work.
  for (int pattern = 1; pattern <= 5; pattern++) {
    EXPECT_EQ(zeCommandListAppendMemoryFill(list, values, &pattern, sizeof pattern,
                                            kCount * sizeof(int), NULL, 0, NULL),
              ZE_RESULT_SUCCESS);
#pragma omp interop use(object)
    int last = 0;
#pragma omp target is_device_ptr(values) map(from : last)
    last = values[kCount - 1];
    EXPECT_EQ(last, pattern);
  }
#pragma omp interop destroy(object)
  return finish();
}
