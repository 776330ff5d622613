// The table of the plugin for OpenCL's devices.
#include "plugins-nextgen/opencl/copies.h"
#include "plugins-nextgen/opencl/memory.h"
#include "plugins-nextgen/opencl/module.h"
#include "support/plugin/slot.h"
#include "support/plugin/spirv.h"

namespace gantry::opencl {
namespace {

Status module_unload(gantry_module* module) {
  delete module;
  return {};
}

Status queue_mark(gantry_queue* queue, uint32_t /*flags*/, gantry_ticket* ticket) {
  return queue->mark(ticket);
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  return queue->poll(completed);
}

Status queue_wait(gantry_queue* queue, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed) {
  return queue->wait(ticket, std::chrono::nanoseconds(timeout_nanoseconds), completed);
}

Status event_record(gantry_queue* queue, gantry_event** event, uint32_t /*flags*/,
                    gantry_ticket* ticket) {
  GANTRY_TRY(queue->mark(ticket));
  *event = new gantry_event{queue->last_event()};
  return {};
}

// It may later be compared with an event of a queue that has no profiling, by the host's clock.
Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket) {
  GANTRY_TRY(event_record(queue, event, flags, ticket));
  // The event is on its way, so a failure is left for `event_time_between` to report.
  std::ignore = (*event)->shared->watch();
  return {};
}

Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t /*flags*/,
                   gantry_ticket* ticket) {
  cl_event awaited = event->shared->get();
  return queue->submit(ticket, [&](cl_command_queue native, cl_event* made) {
    return CL_CALL(clEnqueueBarrierWithWaitList, native, 1, &awaited, made);
  });
}

Status timestamp(gantry_queue* queue, uint32_t number, uint32_t /*flags*/, gantry_ticket* ticket) {
  GANTRY_TRY(queue->check_profiling());
  GANTRY_TRY(queue->mark(ticket));
  queue->stamp(number, CL_PROFILING_COMMAND_END);
  return {};
}

Status launch_timed(gantry_queue* queue, const gantry_launch* request, uint32_t begin, uint32_t end,
                    uint32_t flags, gantry_ticket* ticket) {
  GANTRY_TRY(queue->check_profiling());
  GANTRY_TRY(launch(queue, request, flags, ticket));
  queue->stamp(begin, CL_PROFILING_COMMAND_START);
  queue->stamp(end, CL_PROFILING_COMMAND_END);
  return {};
}

Status time_between(gantry_queue* queue, uint32_t first, uint32_t second, uint64_t* nanoseconds) {
  GANTRY_ASSIGN(const uint64_t earlier, queue->read_stamp(first));
  GANTRY_ASSIGN(const uint64_t later, queue->read_stamp(second));
  *nanoseconds = std::max(later, earlier) - earlier;
  return {};
}

Status native_handle(gantry_device* device, gantry_queue* queue, gantry_native_kind kind,
                     void** handle) {
  switch (kind) {
    case GANTRY_NATIVE_PLATFORM:
      *handle = device->hardware.driver->handle;
      return {};
    case GANTRY_NATIVE_DEVICE:
      *handle = device->hardware.handle;
      return {};
    case GANTRY_NATIVE_CONTEXT:
      *handle = device->native_context();
      return {};
    case GANTRY_NATIVE_QUEUE:
      *handle = queue->native();
      return {};
    default:
      return {GANTRY_ERROR_UNSUPPORTED, "OpenCL has no such object"};
  }
}

// OpenCL's core cannot set a stack size, pin the application's memory, tell how much memory is
// free, work out occupancy or say whether two devices have a link, so those slots are null.
constexpr gantry_plugin_table kTable = {
    .size = sizeof(gantry_plugin_table),
    .version = GANTRY_PLUGIN_VERSION,
    .name = "opencl",
    .init = slot<init>,
    .shutdown = shutdown,
    .device_info = slot<device_info>,
    .image_match = image_match,
    .device_open = slot<device_open>,
    .device_close =
        [](gantry_device* device) {
          finish_freeing(*device);
          delete device;
        },
    .mem_alloc = slot<mem_alloc>,
    .mem_free = slot<mem_free>,
    .pointer_info = slot<pointer_info>,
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
    .event_native = [](gantry_event* event) -> void* { return event->shared->get(); },
    .event_poll = slot<event_poll>,
    .queue_await = slot<queue_await>,
    .event_create = slot<event_create>,
    .event_signal = slot<event_signal>,
    .timestamp = slot<timestamp>,
    .time_between = slot<time_between>,
    .launch_timed = slot<launch_timed>,
    .event_record_timed = slot<event_record_timed>,
    .event_time_between = slot<event_time_between>,
    .left_out = left_out,
};

}  // namespace
}  // namespace gantry::opencl

const gantry_plugin_table* gantry_plugin() {
  return &gantry::opencl::kTable;
}
