#include "plugins-nextgen/amdgpu/event.h"

#include "plugins-nextgen/amdgpu/platform.h"
#include "support/bytes.h"

namespace gantry::amdgpu {

Status event_record(gantry_queue* queue, gantry_event** event, uint32_t flags,
                    gantry_ticket* ticket) {
  GANTRY_ASSIGN(Signal signal, queue->record(flags));
  *event = new gantry_event{queue->device(), signal.handle(), signal};
  *ticket = queue->last_ticket();
  return {};
}

Status event_record_timed(gantry_queue* queue, gantry_event** event, uint32_t flags,
                          gantry_ticket* ticket) {
  GANTRY_TRY(queue->start_profiling());
  return event_record(queue, event, flags, ticket);
}

Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds) {
  hsa_amd_profiling_dispatch_time_t from{};
  hsa_amd_profiling_dispatch_time_t to{};
  const hsa_agent_t agent = first->device.gpu.agent;
  GANTRY_TRY(ROCR_CALL(hsa_amd_profiling_get_dispatch_time, agent, first->handle, &from));
  GANTRY_TRY(ROCR_CALL(hsa_amd_profiling_get_dispatch_time, agent, second->handle, &to));
  const auto [earlier, later] = std::minmax(from.end, to.end);
  const auto length = static_cast<int64_t>(platform().to_nanoseconds(later - earlier));
  *nanoseconds = from.end <= to.end ? length : -length;
  return {};
}

Status event_import(gantry_device* device, void* native, gantry_event** event) {
  *event = new gantry_event{*device, {as_address(native)}};
  return {};
}

Status event_poll(gantry_event* event, bool* is_complete) {
  const hsa_signal_value_t value = rocr.hsa_signal_load_scacquire(event->handle);
  if (value < 0) {
    return error(GANTRY_ERROR_FAILED, "the signal stands at {}, as after a copy that failed",
                 value);
  }
  *is_complete = value == 0;
  return event->device.health.check();
}

Status queue_await(gantry_queue* queue, gantry_event* event, uint32_t flags,
                   gantry_ticket* ticket) {
  GANTRY_TRY(queue->await(event->handle, event->share, flags));
  *ticket = queue->last_ticket();
  return {};
}

Status event_create(gantry_device* device, gantry_event** event) {
  GANTRY_ASSIGN(Signal signal, device->signals.take());
  *event = new gantry_event{*device, signal.handle(), signal};
  return {};
}

Status event_signal(gantry_event* event) {
  rocr.hsa_signal_store_screlease(event->handle, 0);
  return {};
}

}  // namespace gantry::amdgpu
