#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <string.h>

#include "native.h"

static hsa_queue_t* queue;
static uint64_t kernel;
static struct {
  int* values;
  int count;
}* arguments;

static hsa_status_t find_argument_pool(hsa_amd_memory_pool_t pool, void* found) {
  uint32_t flags = 0;
  hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
  if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) {
    *(hsa_amd_memory_pool_t*)found = pool;
  }
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t search_pools(hsa_agent_t agent, void* found) {
  return hsa_amd_agent_iterate_memory_pools(agent, find_argument_pool, found);
}

void native_start(int device, const void* image, size_t bytes) {
  hsa_agent_t gpu = {(uintptr_t)native_handle(device, GANTRY_NATIVE_DEVICE)};
  NATIVE(hsa_init());
  NATIVE(
      hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));

  hsa_code_object_reader_t reader;
  hsa_executable_t executable;
  hsa_executable_symbol_t symbol;
  NATIVE(hsa_code_object_reader_create_from_memory(image, bytes, &reader));
  NATIVE(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                   &executable));
  NATIVE(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
  NATIVE(hsa_executable_freeze(executable, NULL));
  NATIVE(hsa_executable_get_symbol_by_name(executable, "triple.kd", &gpu, &symbol));
  NATIVE(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));

  hsa_amd_memory_pool_t pool;
  NATIVE(hsa_iterate_agents(search_pools, &pool));
  NATIVE(hsa_amd_memory_pool_allocate(pool, 4096, 0, (void**)&arguments));
  NATIVE(hsa_amd_agents_allow_access(1, &gpu, NULL, arguments));
}

// The first four bytes go last, because they make the packet valid.
static void submit(const void* packet) {
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  uint32_t* slot = (uint32_t*)queue->base_address + 16 * (index % queue->size);
  uint32_t header;
  memcpy(&header, packet, 4);
  memcpy(slot + 1, (const char*)packet + 4, 60);
  __atomic_store_n(slot, header, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, index);
}

void* native_triple(void* after, int* values, int count) {
  hsa_signal_t done;
  NATIVE(hsa_signal_create(1, 0, NULL, &done));
  arguments->values = values;
  arguments->count = count;
  submit(&(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND,
                                     .dep_signal = {{(uintptr_t)after}}});
  submit(&(hsa_kernel_dispatch_packet_t){
      .header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
                HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
      .setup = 1,
      .workgroup_size_x = 1,
      .workgroup_size_y = 1,
      .workgroup_size_z = 1,
      .grid_size_x = 1,
      .grid_size_y = 1,
      .grid_size_z = 1,
      .kernel_object = kernel,
      .kernarg_address = arguments,
      .completion_signal = done,
  });
  return (void*)(uintptr_t)done.handle;
}
