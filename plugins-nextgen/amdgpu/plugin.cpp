// The table of the plugin for AMD GPUs.
#include "plugins-nextgen/amdgpu/event.h"
#include "plugins-nextgen/amdgpu/faults.h"
#include "plugins-nextgen/amdgpu/module.h"
#include "plugins-nextgen/amdgpu/occupancy.h"
#include "plugins-nextgen/amdgpu/transfer.h"
#include "support/log.h"
#include "support/plugin/exit.h"
#include "support/plugin/slot.h"

namespace gantry::amdgpu {
namespace {

Status init(const gantry_services* services, uint32_t* device_count) {
  set_log_level(services->log_level);
  hand_log_to(services->log);
  const VendorLoading loading(*services);
  GANTRY_TRY(start_platform(*services));
  warn_if_failed(watch_for_faults());
  *device_count = platform().gpus.size();
  return {};
}

Status device_info(uint32_t index, gantry_device_info* info) {
  *info = platform().gpus[index].info;
  return {};
}

uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  Result<CodeObject> code = CodeObject::read(as_bytes(image, bytes));
  return code.ok() ? platform().gpus[index].match(code->target) : 0;
}

// XNACK is the one feature of a target that a user can set, and with it kernels reach host memory.
const char* suggest_setting(uint32_t index, const void* image, size_t bytes, uint32_t features) {
  using Feature = TargetId::Feature;
  Gpu toggled = platform().gpus[index];
  const Feature xnack = toggled.isas[0].xnack;
  const bool needs_host_memory = (features & GANTRY_FEATURE_REACHES_HOST_MEMORY) != 0;
  if (xnack == Feature::kUnnamed || (xnack == Feature::kOn && needs_host_memory)) {
    return nullptr;
  }
  for (TargetId& isa : toggled.isas) {
    isa.xnack = xnack == Feature::kOn ? Feature::kOff : Feature::kOn;
  }
  const Result<CodeObject> code = CodeObject::read(as_bytes(image, bytes));
  if (bytes == 0 ? !needs_host_memory : !code.ok() || toggled.match(code->target) == 0) {
    return nullptr;
  }
  if (xnack == Feature::kOn) {
    return "run it with HSA_XNACK=0";
  }
  return platform().options.asks_for_xnack
             ? "have the amdgpu driver allow XNACK, which it refused although HSA_XNACK=1 is set"
             : "run it with HSA_XNACK=1";
}

Status device_open(uint32_t index, int32_t /*number*/, gantry_device** device) {
  auto opened = std::make_unique<gantry_device>(platform().gpus[index]);
  GANTRY_TRY(opened->start());
  *device = opened.release();
  return {};
}

Status device_limit(gantry_device* device, gantry_limit limit, uint64_t value) {
  if (limit != GANTRY_LIMIT_STACK_BYTES) {
    return {GANTRY_ERROR_UNSUPPORTED, "ROCr has no heap for kernels"};
  }
  device->set_stack_bytes(value);
  return {};
}

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t /*alignment*/,
                 void** address) {
  const Gpu& gpu = device->gpu;
  GANTRY_ASSIGN(*address, kind == GANTRY_MEMORY_DEVICE
                              ? device->memory.allocate(bytes)
                              : allocate_on_host(gpu, gpu.host.pool, bytes));
  return {};
}

Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address) {
  return kind == GANTRY_MEMORY_DEVICE ? device->memory.free(address) : free_on_host(address);
}

Status mem_available(gantry_device* device, uint64_t* bytes) {
  if (!agent_info(device->gpu.agent, kAgentInfoMemoryAvailable, bytes).ok()) {
    *bytes = device->memory.unallocated_bytes();  // an older ROCr does not say what others use
  }
  return {};
}

Status host_pin(gantry_device* device, void* host, size_t bytes, void** device_address) {
  GANTRY_ASSIGN(*device_address, pin(device->gpu, host, bytes));
  return {};
}

Status host_unpin(gantry_device* /*device*/, void* host) {
  return unpin(host);
}

Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info) {
  GANTRY_ASSIGN(*info, describe_pointer(device->gpu, address));
  return {};
}

Status peer_enable(gantry_device* device, gantry_device* source) {
  return check_peers(device->gpu, source->gpu);
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  auto loaded = std::make_unique<gantry_module>(*device);
  GANTRY_TRY(loaded->load(as_bytes(image, bytes)));
  *module = loaded.release();
  return {};
}

Status module_unload(gantry_module* module) {
  delete module;
  return {};
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  return module->find_global(name, address, bytes);
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  GANTRY_ASSIGN(*kernel, module->find_kernel(name));
  *attributes = module->attributes_of(**kernel);
  return {};
}

Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  Result<Kernel*> found = module->find_kernel(
      phase == GANTRY_MODULE_CONSTRUCT ? "amdgcn.device.init" : "amdgcn.device.fini");
  *kernel = found.ok() ? *found : nullptr;
  return found.status().is(GANTRY_ERROR_NOT_FOUND) ? Status() : found.take_status();
}

Status kernel_occupancy(gantry_kernel* kernel, uint32_t threads, uint32_t dynamic_shared_bytes,
                        uint32_t* blocks) {
  const Gpu& gpu = *kernel->gpu;
  *blocks = blocks_per_unit(gpu.isas[0].processor, gpu.info.max_shared_bytes, kernel->metadata,
                            threads, dynamic_shared_bytes);
  return {};
}

Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue) {
  auto made = std::make_unique<gantry_queue>(*device);
  GANTRY_TRY(made->start((queue_flags & GANTRY_QUEUE_EXCLUSIVE) != 0));
  *queue = made.release();
  return {};
}

Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue) {
  auto made = std::make_unique<gantry_queue>(*device);
  GANTRY_TRY(made->start_on(static_cast<hsa_queue_t*>(native)));
  *queue = made.release();
  return {};
}

Status give_ticket(Status submitted, const Queue& queue, gantry_ticket* ticket) {
  if (submitted.ok()) {
    *ticket = queue.last_ticket();
  }
  return submitted;
}

Status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket) {
  return give_ticket(queue->mark(flags), *queue, ticket);
}

Status queue_wait(gantry_queue* queue, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed) {
  GANTRY_TRY(queue->advance(ticket > queue->completed() ? timeout_nanoseconds : 0));
  *completed = queue->completed();
  return {};
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  return queue_wait(queue, 0, 0, completed);
}

Status launch(gantry_queue* queue, const gantry_launch* request, uint32_t flags,
              gantry_ticket* ticket) {
  return give_ticket(queue->launch(*request, flags), *queue, ticket);
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* request, uint32_t flags,
                 gantry_ticket* ticket) {
  return give_ticket(submit_copy(*queue, *request, flags), *queue, ticket);
}

Status copy(gantry_queue* queue, const gantry_copy* request, uint32_t flags,
            gantry_ticket* ticket) {
  return give_ticket(submit_copy(*queue, {*request, 1}, flags), *queue, ticket);
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket) {
  return give_ticket(submit_fill(*queue, address, value, bytes, flags), *queue, ticket);
}

Status timestamp(gantry_queue* queue, uint32_t number, uint32_t flags, gantry_ticket* ticket) {
  return give_ticket(queue->timestamp(number, flags), *queue, ticket);
}

Status launch_timed(gantry_queue* queue, const gantry_launch* request, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket) {
  return give_ticket(queue->launch_timed(*request, begin, end, flags), *queue, ticket);
}

Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds) {
  GANTRY_ASSIGN(const uint64_t earlier, queue->read_timestamp(first));
  GANTRY_ASSIGN(const uint64_t later, queue->read_timestamp(second));
  *nanoseconds = platform().to_nanoseconds(later - std::min(earlier, later));
  return {};
}

Status native_handle(gantry_device* device, gantry_queue* queue, gantry_native_kind kind,
                     void** handle) {
  if (kind == GANTRY_NATIVE_DEVICE) {
    *handle = as_pointer(device->gpu.agent.handle);
    return {};
  }
  if (kind == GANTRY_NATIVE_QUEUE && queue->native_queue() != nullptr) {
    *handle = queue->native_queue();
    return {};
  }
  return {GANTRY_ERROR_UNSUPPORTED, "HSA has handles only for agents and for exclusive queues"};
}

// HSA has no contexts, so there is none to adopt.
constexpr gantry_plugin_table kTable = {
    .size = sizeof(gantry_plugin_table),
    .version = GANTRY_PLUGIN_VERSION,
    .name = "amdgpu",
    .init = slot<init>,
    .shutdown = stop_platform,
    .device_info = slot<device_info>,
    .image_match = image_match,
    .device_open = slot<device_open>,
    .device_close = [](gantry_device* device) { delete device; },
    .device_limit = slot<device_limit>,
    .mem_alloc = slot<mem_alloc>,
    .mem_free = slot<mem_free>,
    .mem_available = slot<mem_available>,
    .host_pin = slot<host_pin>,
    .host_unpin = slot<host_unpin>,
    .pointer_info = slot<pointer_info>,
    .peer_enable = slot<peer_enable>,
    .module_load = slot<module_load>,
    .module_unload = slot<module_unload>,
    .module_global = slot<module_global>,
    .kernel_get = slot<kernel_get>,
    .module_phase_kernel = slot<module_phase_kernel>,
    .kernel_occupancy = slot<kernel_occupancy>,
    .queue_create = slot<queue_create>,
    .queue_destroy = [](gantry_queue* queue) { delete queue; },
    .queue_mark = slot<queue_mark>,
    .queue_poll = slot<queue_poll>,
    .queue_wait = slot<queue_wait>,
    .launch = slot<launch>,
    .copy = slot<copy>,
    .copy_rect = slot<copy_rect>,
    .fill = slot<fill>,
    .native_handle = slot<native_handle>,
    .queue_adopt = slot<queue_adopt>,
    .event_record = slot<event_record>,
    .event_import = slot<event_import>,
    .event_destroy = [](gantry_event* event) { delete event; },
    .event_native = [](gantry_event* event) { return as_pointer(event->handle.handle); },
    .event_poll = slot<event_poll>,
    .queue_await = slot<queue_await>,
    .event_create = slot<event_create>,
    .event_signal = slot<event_signal>,
    .timestamp = slot<timestamp>,
    .time_between = slot<time_between>,
    .suggest_setting = suggest_setting,
    .is_in_callback = is_on_handler_thread,
    .launch_timed = slot<launch_timed>,
    .event_record_timed = slot<event_record_timed>,
    .event_time_between = slot<event_time_between>,
};

}  // namespace
}  // namespace gantry::amdgpu

const gantry_plugin_table* gantry_plugin() {
  return &gantry::amdgpu::kTable;
}
