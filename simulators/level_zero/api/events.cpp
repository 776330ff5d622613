// Events and their pools, as the host uses them.
#include "simulators/level_zero/api/lists.h"

namespace gantry::sim::ze {
namespace {

ze_result_t zeEventPoolCreate(Call& call, ze_context_handle_t handle,
                              const ze_event_pool_desc_t* desc, uint32_t count,
                              ze_device_handle_t* devices, ze_event_pool_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  if ((desc->flags & ZE_EVENT_POOL_FLAG_IPC) != 0) {
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  }
  auto& context = call.get<Context>(handle);
  auto& pool = call->create<EventPool>(&context);
  pool.is_host_visible = (desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0;
  pool.takes_timestamps = (desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0;
  pool.slots = desc->count;
  for (ze_device_handle_t device : std::span(devices, count)) {
    pool.devices.push_back(&call.device_in(context, device));
  }
  return hand_out(pool, out);
}

ze_result_t zeEventPoolDestroy(Call& call, ze_event_pool_handle_t pool) {
  return call.destroy(call.claim<EventPool>(pool));
}

ze_result_t zeEventCreate(Call& call, ze_event_pool_handle_t handle, const ze_event_desc_t* desc,
                          ze_event_handle_t* out) {
  call.expect(desc, ZE_STRUCTURE_TYPE_EVENT_DESC);
  auto& pool = call.claim<EventPool>(handle);
  if (desc->index >= pool.slots) {
    broken(kEventSlot, "the pool has {} slots, so there is no slot {}", pool.slots, desc->index);
  } else if (!pool.taken_slots.insert(desc->index).second) {
    broken(kEventSlot, "another event has slot {} of the pool", desc->index);
  }
  auto& event = call->create<Event>(&pool);
  event.slot = desc->index;
  if ((desc->signal & ZE_EVENT_SCOPE_FLAG_HOST) == 0) {
    event.scope = desc->signal != 0 ? Scope::kDevice : Scope::kList;
  }
  return hand_out(event, out);
}

ze_result_t zeEventDestroy(Call& call, ze_event_handle_t handle) {
  auto& event = call.claim<Event>(handle);
  event.pool().taken_slots.erase(event.slot);
  return call.destroy(event, kEventInUse);
}

Event& host_visible_event(Call& call, ze_event_handle_t handle) {
  auto& event = call.get<Event>(handle);
  if (!event.pool().is_host_visible) {
    broken(kEventNotHostVisible, "{} was given an event that only devices can see", call.name());
  }
  return event;
}

ze_result_t zeEventHostSignal(Call& call, ze_event_handle_t event) {
  call->scheduler.signal_from_host(host_visible_event(call, event));
  call->engine.wake();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(Call& call, ze_event_handle_t event, uint64_t timeout) {
  return wait_for_signal(call, host_visible_event(call, event), timeout, true);
}

ze_result_t zeEventQueryStatus(Call& call, ze_event_handle_t event) {
  return wait_for_signal(call, host_visible_event(call, event), 0, false);
}

ze_result_t zeEventHostReset(Call& call, ze_event_handle_t handle) {
  auto& event = host_visible_event(call, handle);
  call.check_unused(event, Event::kKind, kEventInUse);
  event.reset_from_host();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventQueryKernelTimestamp(Call& call, ze_event_handle_t handle,
                                        ze_kernel_timestamp_result_t* out) {
  auto& event = call.get<Event>(handle);
  if (!event.pool().takes_timestamps) {
    return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
  }
  ze_result_t result = wait_for_signal(call, event, 0, false);
  if (result == ZE_RESULT_SUCCESS) {
    out->global = out->context = {event.ticks.begin, event.ticks.end};
  }
  return result;
}

}  // namespace

ze_result_t wait_for_signal(Call& call, Signal& signal, uint64_t timeout, bool is_wait) {
  ze_result_t result = call.wait(signal.device, timeout, [&] { return signal.is_signalled; });
  if (!signal.is_signalled) {
    return result;
  }
  signal.is_observed = true;
  call->scheduler.observe(signal, is_wait);
  return ZE_RESULT_SUCCESS;
}

void add_event_entries(ze_dditable_t& tables) {
  tables.EventPool.pfnCreate = GANTRY_ZE_ENTRY(zeEventPoolCreate);
  tables.EventPool.pfnDestroy = GANTRY_ZE_ENTRY(zeEventPoolDestroy);
  tables.Event.pfnCreate = GANTRY_ZE_ENTRY(zeEventCreate);
  tables.Event.pfnDestroy = GANTRY_ZE_ENTRY(zeEventDestroy);
  tables.Event.pfnHostSignal = GANTRY_ZE_ENTRY(zeEventHostSignal);
  tables.Event.pfnHostSynchronize = GANTRY_ZE_ENTRY(zeEventHostSynchronize);
  tables.Event.pfnQueryStatus = GANTRY_ZE_ENTRY(zeEventQueryStatus);
  tables.Event.pfnHostReset = GANTRY_ZE_ENTRY(zeEventHostReset);
  tables.Event.pfnQueryKernelTimestamp = GANTRY_ZE_ENTRY(zeEventQueryKernelTimestamp);
}

}  // namespace gantry::sim::ze
