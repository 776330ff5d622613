// The table of the plugin for NVIDIA GPUs.
#include "plugins-nextgen/cuda/event.h"
#include "plugins-nextgen/cuda/host_memory.h"
#include "plugins-nextgen/cuda/memory.h"
#include "plugins-nextgen/cuda/module.h"
#include "plugins-nextgen/cuda/queue.h"
#include "plugins-nextgen/cuda/timestamps.h"
#include "support/bytes.h"
#include "support/plugin/slot.h"

namespace gantry::cuda {
namespace {

Status native_handle(gantry_device* device, gantry_queue* queue, gantry_native_kind kind,
                     void** handle) {
  GANTRY_TRY(check_context(*device));
  switch (kind) {
    case GANTRY_NATIVE_DEVICE:
      *handle = as_pointer(device->handle);
      return {};
    case GANTRY_NATIVE_CONTEXT:
      *handle = device->context;
      return {};
    case GANTRY_NATIVE_QUEUE:
      *handle = queue->stream;
      return {};
    case GANTRY_NATIVE_PLATFORM:
    case GANTRY_NATIVE_COMMAND_QUEUE:
      break;
  }
  return {GANTRY_ERROR_UNSUPPORTED, "CUDA has no such object"};
}

// There is no queue_wait, because the driver has no wait with a timeout. There is no
// event_create, because while a stream waits for the host, loading a module, a kernel's first
// launch, freeing memory and making streams all wait for that stream.
constexpr gantry_plugin_table kTable = {
    .size = sizeof(gantry_plugin_table),
    .version = GANTRY_PLUGIN_VERSION,
    .name = "cuda",
    .init = slot<init>,
    .shutdown = [] {},
    .device_info = slot<device_info>,
    .image_match = image_match,
    .device_open = slot<device_open>,
    .device_close = device_close,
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
    .queue_destroy = queue_destroy,
    .queue_mark = slot<queue_mark>,
    .queue_poll = slot<queue_poll>,
    .launch = slot<launch>,
    .copy = slot<copy>,
    .copy_rect = slot<copy_rect>,
    .fill = slot<fill>,
    .native_handle = slot<native_handle>,
    .device_adopt = slot<device_adopt>,
    .queue_adopt = slot<queue_adopt>,
    .event_record = slot<event_record>,
    .event_import = slot<event_import>,
    .event_destroy = event_destroy,
    .event_native = [](gantry_event* event) -> void* { return event->handle; },
    .event_poll = slot<event_poll>,
    .queue_await = slot<queue_await>,
    .timestamp = slot<timestamp>,
    .time_between = slot<time_between>,
    .device_bind_thread = device_bind_thread,
    .launch_timed = slot<launch_timed>,
    .event_record_timed = slot<event_record_timed>,
    .event_time_between = slot<event_time_between>,
    .prefetch = slot<prefetch>,
};

}  // namespace
}  // namespace gantry::cuda

const gantry_plugin_table* gantry_plugin() {
  return &gantry::cuda::kTable;
}
