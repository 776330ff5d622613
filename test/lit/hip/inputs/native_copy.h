// Each vendor's side of native.hip.
//
//   make_native_handles   fills in a platform, a device, a new context and a new queue
//   copy_natively         copies an int behind the event `after`, and gives an event for its end
#pragma once

#define NATIVE(call) EXPECT_EQ(call, 0)

#if defined(CUDA_DRIVER)
// By its usual name, this would be gantry-hipcc's own.
#include <include/cuda.h>

static void make_native_handles(uintptr_t* handles) {
  CUcontext context;
  CUstream stream;
  NATIVE(cuInit(0));
  NATIVE(cuDevicePrimaryCtxRetain(&context, 0));
  NATIVE(cuCtxSetCurrent(context));
  NATIVE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  handles[1] = 0;
  handles[2] = (uintptr_t)context;
  handles[3] = (uintptr_t)stream;
}

static void* copy_natively(const uintptr_t* handles, void* after, int* to, int* from) {
  CUstream stream;
  CUevent done;
  NATIVE(cuCtxSetCurrent((CUcontext)handles[2]));
  NATIVE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  NATIVE(cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));
  NATIVE(cuStreamWaitEvent(stream, (CUevent)after, 0));
  NATIVE(cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, sizeof(int), stream));
  NATIVE(cuEventRecord(done, stream));
  return done;
}

#elif defined(HSA)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

static void make_native_handles(uintptr_t* handles) {
  auto take_gpu = [](hsa_agent_t agent, void* found) {
    hsa_device_type_t type;
    hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
    *(hsa_agent_t*)found = agent;
    return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
  };
  hsa_agent_t agent;
  hsa_queue_t* queue;
  NATIVE(hsa_init());
  hsa_iterate_agents(take_gpu, &agent);
  NATIVE(hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX, UINT32_MAX,
                          &queue));
  handles[1] = agent.handle;
  handles[3] = (uintptr_t)queue;
}

static void* copy_natively(const uintptr_t* handles, void* after, int* to, int* from) {
  const hsa_agent_t agent = {handles[1]};
  const hsa_signal_t earlier = {(uintptr_t)after};
  hsa_signal_t done;
  NATIVE(hsa_signal_create(1, 0, nullptr, &done));
  NATIVE(hsa_amd_memory_async_copy(to, agent, from, agent, sizeof(int), 1, &earlier, done));
  return (void*)done.handle;
}

#elif defined(LEVEL_ZERO)
#include <level_zero/ze_api.h>

static void make_native_handles(uintptr_t* handles) {
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_context_handle_t context;
  ze_command_queue_handle_t queue;
  uint32_t one = 1;
  const ze_context_desc_t plain = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  const ze_command_queue_desc_t first = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  NATIVE(zeInit(0));
  NATIVE(zeDriverGet(&one, &driver));
  NATIVE(zeDeviceGet(driver, &one, &device));
  NATIVE(zeContextCreate(driver, &plain, &context));
  NATIVE(zeCommandQueueCreate(context, device, &first, &queue));
  handles[0] = (uintptr_t)driver;
  handles[1] = (uintptr_t)device;
  handles[2] = (uintptr_t)context;
  handles[3] = (uintptr_t)queue;
}

static void* copy_natively(const uintptr_t* handles, void* after, int* to, int* from) {
  auto device = (ze_device_handle_t)handles[1];
  auto context = (ze_context_handle_t)handles[2];
  auto earlier = (ze_event_handle_t)after;
  const ze_event_pool_desc_t visible = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, nullptr,
                                        ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  const ze_event_desc_t event = {ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, 0,
                                 ZE_EVENT_SCOPE_FLAG_HOST};
  const ze_command_list_desc_t plain = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  ze_event_pool_handle_t pool;
  ze_event_handle_t done;
  ze_command_list_handle_t list;
  NATIVE(zeEventPoolCreate(context, &visible, 1, &device, &pool));
  NATIVE(zeEventCreate(pool, &event, &done));
  NATIVE(zeCommandListCreate(context, device, &plain, &list));
  NATIVE(zeCommandListAppendMemoryCopy(list, to, from, sizeof(int), done, 1, &earlier));
  NATIVE(zeCommandListClose(list));
  NATIVE(
      zeCommandQueueExecuteCommandLists((ze_command_queue_handle_t)handles[3], 1, &list, nullptr));
  return done;
}

#elif defined(OPENCL)
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static void make_native_handles(uintptr_t* handles) {
  cl_platform_id platform;
  cl_device_id device;
  NATIVE(clGetPlatformIDs(1, &platform, nullptr));
  NATIVE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  handles[0] = (uintptr_t)platform;
  handles[1] = (uintptr_t)device;
  handles[2] = (uintptr_t)context;
  handles[3] = (uintptr_t)clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
}

static void* copy_natively(const uintptr_t* handles, void* after, int* to, int* from) {
  cl_command_queue queue = clCreateCommandQueueWithProperties(
      (cl_context)handles[2], (cl_device_id)handles[1], nullptr, nullptr);
  auto earlier = (cl_event)after;
  cl_event done;
  NATIVE(clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, sizeof(int), 1, &earlier, &done));
  return done;
}

#else
static void make_native_handles(uintptr_t*) {}

static void* copy_natively(const uintptr_t*, void*, int*, int*) {
  return nullptr;
}
#endif
