#include <level_zero/ze_api.h>

#include "native.h"

static ze_command_list_handle_t list;
static ze_kernel_handle_t kernel;
static ze_event_handle_t done;

void native_start(int device, const void* image, size_t bytes) {
  ze_context_handle_t context = native_handle(device, GANTRY_NATIVE_CONTEXT);
  ze_device_handle_t gpu = native_handle(device, GANTRY_NATIVE_DEVICE);

  ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                   .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  NATIVE(zeCommandListCreateImmediate(context, gpu, &queue, &list));
  NATIVE(zeCommandListReset(list));

  ze_module_handle_t module;
  ze_module_desc_t spirv = {ZE_STRUCTURE_TYPE_MODULE_DESC, .format = ZE_MODULE_FORMAT_IL_SPIRV,
                            .inputSize = bytes, .pInputModule = image};
  ze_kernel_desc_t name = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "triple"};
  NATIVE(zeModuleCreate(context, gpu, &spirv, &module, NULL));
  NATIVE(zeKernelCreate(module, &name, &kernel));

  ze_event_pool_handle_t pool;
  ze_event_pool_desc_t visible = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                  .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1};
  ze_event_desc_t event = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  NATIVE(zeEventPoolCreate(context, &visible, 1, &gpu, &pool));
  NATIVE(zeEventCreate(pool, &event, &done));
}

void* native_triple(void* after, int* values, int count) {
  ze_event_handle_t waits[] = {after};
  ze_group_count_t groups = {1, 1, 1};
  NATIVE(zeKernelSetGroupSize(kernel, 1, 1, 1));
  NATIVE(zeKernelSetArgumentValue(kernel, 0, sizeof values, &values));
  NATIVE(zeKernelSetArgumentValue(kernel, 1, sizeof count, &count));
  NATIVE(zeCommandListAppendLaunchKernel(list, kernel, &groups, done, 1, waits));
  return done;
}
