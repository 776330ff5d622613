// The table of the plugin for Intel GPUs.
#include "plugins-nextgen/level_zero/memory.h"
#include "plugins-nextgen/level_zero/module.h"
#include "plugins-nextgen/level_zero/timestamps.h"
#include "plugins-nextgen/level_zero/work.h"
#include "support/plugin/slot.h"

namespace gantry::level_zero {
namespace {

Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** queue) {
  auto made = std::make_unique<gantry_queue>(*device, (queue_flags & GANTRY_QUEUE_EXCLUSIVE) != 0);
  GANTRY_TRY(made->list(Engine::kCompute).take_status());
  *queue = made.release();
  return {};
}

Status queue_adopt(gantry_device* device, void* native, gantry_queue** queue) {
  if (native == nullptr) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "the command list is null"};
  }
  *queue = new gantry_queue(*device, static_cast<ze_command_list_handle_t>(native));
  return {};
}

Status queue_mark(gantry_queue* queue, uint32_t flags, gantry_ticket* ticket) {
  return queue->mark(flags, ticket);
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  GANTRY_TRY(queue->poll());
  *completed = queue->completed();
  return {};
}

Status queue_wait(gantry_queue* queue, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed) {
  GANTRY_TRY(queue->wait(ticket, timeout_nanoseconds));
  *completed = queue->completed();
  return {};
}

Status event_record(gantry_queue* queue, gantry_event** event, uint32_t /*flags*/,
                    gantry_ticket* ticket) {
  GANTRY_ASSIGN(EventReference recorded, queue->record(ticket));
  *event = new gantry_event{recorded.get(), recorded};
  return {};
}

Status event_import(gantry_device* /*device*/, void* native, gantry_event** event) {
  *event = new gantry_event{static_cast<ze_event_handle_t>(native)};
  return {};
}

Status event_poll(gantry_event* event, bool* is_complete) {
  const ze_result_t result = ze.zeEventQueryStatus(event->handle);
  *is_complete = result == ZE_RESULT_SUCCESS;
  return result == ZE_RESULT_NOT_READY ? Status() : check(result, "zeEventQueryStatus");
}

Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t flags,
                   gantry_ticket* ticket) {
  return queue->await(*event, flags, ticket);
}

Status native_handle(gantry_device* device, gantry_queue* queue, gantry_native_kind kind,
                     void** handle) {
  switch (kind) {
    case GANTRY_NATIVE_PLATFORM:
      *handle = device->gpu.driver->handle;
      return {};
    case GANTRY_NATIVE_DEVICE:
      *handle = device->gpu.handle;
      return {};
    case GANTRY_NATIVE_CONTEXT:
      *handle = device->context;
      return {};
    case GANTRY_NATIVE_COMMAND_QUEUE: {
      GANTRY_ASSIGN(*handle, command_queue_of(*device));
      return {};
    }
    case GANTRY_NATIVE_QUEUE:
      GANTRY_ASSIGN(*handle, queue->list(Engine::kCompute));
      return {};
  }
  return {GANTRY_ERROR_UNSUPPORTED, "Level Zero has no such object"};
}

// Level Zero's core cannot set a stack size, pin the application's memory, tell how much memory is
// free or work out occupancy, so those slots are null. So is event_create: a GPU shows one compute
// engine, which takes the commands of all its lists in turn, so a list that waited for the host
// would hold up the work that the host is waiting for.
constexpr gantry_plugin_table kTable = {
    .size = sizeof(gantry_plugin_table),
    .version = GANTRY_PLUGIN_VERSION,
    .name = "level_zero",
    .init = slot<init>,
    .shutdown = shutdown,
    .device_info = slot<device_info>,
    .image_match = image_match,
    .device_open = slot<device_open>,
    .device_close = device_close,
    .mem_alloc = slot<mem_alloc>,
    .mem_free = slot<mem_free>,
    .pointer_info = slot<pointer_info>,
    .peer_enable = slot<peer_enable>,
    .module_load = slot<module_load>,
    .module_unload = slot<module_unload>,
    .module_global = slot<module_global>,
    .kernel_get = slot<kernel_get>,
    .module_phase_kernel = slot<spirv::module_phase_kernel<kernel_get>>,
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
    .module_build_key = [](gantry_device* device) { return device->build_key.c_str(); },
    .module_binary = slot<module_binary>,
    .module_load_binary = slot<module_load_binary>,
    .device_adopt = slot<device_adopt>,
    .queue_adopt = slot<queue_adopt>,
    .event_record = slot<event_record>,
    .event_import = slot<event_import>,
    .event_destroy = [](gantry_event* event) { delete event; },
    .event_native = [](gantry_event* event) -> void* { return event->handle; },
    .event_poll = slot<event_poll>,
    .queue_await = slot<queue_await>,
    .timestamp = slot<timestamp>,
    .time_between = slot<time_between>,
    .launch_timed = slot<launch_timed>,
    .event_record_timed = slot<event_record_timed>,
    .event_time_between = slot<event_time_between>,
};

}  // namespace
}  // namespace gantry::level_zero

const gantry_plugin_table* gantry_plugin() {
  return &gantry::level_zero::kTable;
}
