// The wrapper's table, and its slots but those for work and for events.
#include <bit>

#include "support/bytes.h"
#include "support/plugin/slot.h"
#include "test/wrapper/events.h"
#include "test/wrapper/handles.h"
#include "test/wrapper/options.h"
#include "test/wrapper/work.h"

namespace gantry::wrapper {
namespace {

std::atomic<uint32_t> shown_devices;
std::atomic<int> open_devices;

Status inject(std::string_view slot) {
  return Options::get().inject(slot);
}

uint32_t copies_of_each_device() {
  return Options::get().twice ? 2 : 1;
}

uint32_t inner_index(uint32_t index) {
  require(index < shown_devices, "there is no device {}", index);
  return index / copies_of_each_device();
}

Status init(const gantry_services* services, uint32_t* device_count) {
  GANTRY_TRY(inject("init"));
  GANTRY_TRY(inner().init(services, device_count));
  *device_count *= copies_of_each_device();
  shown_devices = *device_count;
  return {};
}

void shutdown() {
  require(open_devices == 0, "shutdown with a device still open");
  shown_devices = 0;
  inner().shutdown();
}

Status describe(uint32_t index, gantry_device_info* info) {
  GANTRY_TRY(inner().device_info(inner_index(index), info));
  if (Options::get().staging) {
    info->features &= ~(GANTRY_FEATURE_COPIES_PAGEABLE | GANTRY_FEATURE_NEEDS_NO_STAGING);
    info->direct_copy_bytes = 0;
    info->max_waiting_copy_bytes = UINT64_MAX;
  }
  if (Options::get().no_device_memory) {
    info->missing_memory_kinds |= 1U << GANTRY_MEMORY_DEVICE;
  }
  if (index % copies_of_each_device() != 0) {
    set_text(info->uuid, fmt::format("twin-{}", info->uuid));
  }
  return {};
}

Status device_info(uint32_t index, gantry_device_info* info) {
  GANTRY_TRY(inject("device_info"));
  return describe(index, info);
}

uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  return inner().image_match(inner_index(index), image, bytes);
}

const char* suggest_setting(uint32_t index, const void* image, size_t bytes, uint32_t features) {
  return inner().suggest_setting(inner_index(index), image, bytes, features);
}

template <class Open>
Status open_with(uint32_t index, gantry_device** device, Open open) {
  gantry_device_info info{};
  GANTRY_TRY(describe(index, &info));
  gantry_device* opened = nullptr;
  GANTRY_TRY(open(&opened));
  *device = new gantry_device(opened, info);
  ++open_devices;
  return {};
}

Status device_open(uint32_t index, int32_t number, gantry_device** device) {
  GANTRY_TRY(inject("device_open"));
  return open_with(index, device, [&](gantry_device** opened) {
    return inner().device_open(inner_index(index), number, opened);
  });
}

Status device_adopt(uint32_t index, int32_t number, void* context, gantry_device** device) {
  GANTRY_TRY(inject("device_adopt"));
  return open_with(index, device, [&](gantry_device** opened) {
    return inner().device_adopt(inner_index(index), number, context, opened);
  });
}

void device_close(gantry_device* device) {
  require(device->queues == 0 && device->events == 0 && device->modules == 0 &&
              !MemoryLedger::get().holds_memory_of(*device),
          "device_close before its queues, events, modules and memory are gone");
  inner().device_close(device->inner);
  delete device;
  --open_devices;
}

void device_bind_thread(gantry_device* device) {
  inner().device_bind_thread(device->inner);
}

Status device_limit(gantry_device* device, gantry_limit limit, uint64_t value) {
  require(!device->has_loaded_module || (limit == GANTRY_LIMIT_STACK_BYTES &&
                                         (device->info.features & GANTRY_FEATURE_GROWS_STACK) != 0),
          "device_limit after module_load");
  require(
      limit != GANTRY_LIMIT_HEAP_BYTES || (device->info.features & GANTRY_FEATURE_DRIVER_HEAP) != 0,
      "device_limit sets the heap of a device whose driver has none");
  GANTRY_TRY(inject("device_limit"));
  return Status(inner().device_limit(device->inner, limit, value));
}

Status mem_alloc(gantry_device* device, gantry_memory_kind kind, size_t bytes, size_t alignment,
                 void** address) {
  require(bytes > 0 && std::has_single_bit(alignment) && alignment <= GANTRY_MAX_ALIGNMENT,
          "mem_alloc of {} bytes aligned to {}", bytes, alignment);
  require((device->info.missing_memory_kinds & 1U << kind) == 0,
          "mem_alloc of a kind that the device lacks");
  GANTRY_TRY(inject("mem_alloc"));
  GANTRY_TRY(inner().mem_alloc(device->inner, kind, bytes, alignment, address));
  MemoryLedger::get().add_allocation(*device, kind, *address, bytes);
  return {};
}

Status mem_free(gantry_device* device, gantry_memory_kind kind, void* address) {
  GANTRY_TRY(inject("mem_free"));
  MemoryLedger::get().remove_allocation(*device, kind, address);
  return Status(inner().mem_free(device->inner, kind, address));
}

Status mem_available(gantry_device* device, uint64_t* bytes) {
  GANTRY_TRY(inject("mem_available"));
  return Status(inner().mem_available(device->inner, bytes));
}

Status host_pin(gantry_device* device, void* host, size_t bytes, void** device_address) {
  MemoryLedger::get().check_unpinned(*device, host, bytes);
  GANTRY_TRY(inject("host_pin"));
  GANTRY_TRY(inner().host_pin(device->inner, host, bytes, device_address));
  MemoryLedger::get().add_pin(*device, host, bytes, *device_address);
  return {};
}

Status host_unpin(gantry_device* device, void* host) {
  GANTRY_TRY(inject("host_unpin"));
  MemoryLedger::get().remove_pin(*device, host);
  return Status(inner().host_unpin(device->inner, host));
}

Status pointer_info(gantry_device* device, const void* address, gantry_pointer_info* info) {
  GANTRY_TRY(inject("pointer_info"));
  return Status(inner().pointer_info(device->inner, address, info));
}

Status peer_enable(gantry_device* device, gantry_device* source) {
  require(device != source, "peer_enable names one device twice");
  GANTRY_TRY(inject("peer_enable"));
  if (Options::get().no_peer) {
    return error(GANTRY_ERROR_UNSUPPORTED, "WRAPPER_MODE has no-peer");
  }
  GANTRY_TRY(inner().peer_enable(device->inner, source->inner));
  device->add_peer(source);
  return {};
}

gantry_module* wrap_module(gantry_device* device, gantry_module* loaded) {
  ++device->modules;
  device->has_loaded_module = true;
  return new gantry_module{loaded, device};
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  GANTRY_TRY(inject("module_load"));
  gantry_module* loaded = nullptr;
  GANTRY_TRY(inner().module_load(device->inner, image, bytes, &loaded));
  *module = wrap_module(device, loaded);
  return {};
}

const char* module_build_key(gantry_device* device) {
  return inner().module_build_key(device->inner);
}

Status module_binary(gantry_module* module, void* binary, size_t* bytes) {
  GANTRY_TRY(inject("module_binary"));
  return Status(inner().module_binary(module->inner, binary, bytes));
}

Status module_load_binary(gantry_device* device, const void* image, size_t image_bytes,
                          const void* binary, size_t binary_bytes, gantry_module** module) {
  GANTRY_TRY(inject("module_load_binary"));
  gantry_module* loaded = nullptr;
  GANTRY_TRY(
      inner().module_load_binary(device->inner, image, image_bytes, binary, binary_bytes, &loaded));
  *module = wrap_module(device, loaded);
  return {};
}

Status module_unload(gantry_module* module) {
  require(!module->device->has_pending(module->uses), "module_unload under a pending launch");
  GANTRY_TRY(inject("module_unload"));
  GANTRY_TRY(inner().module_unload(module->inner));
  --module->device->modules;
  delete module;
  return {};
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  GANTRY_TRY(inject("module_global"));
  return Status(inner().module_global(module->inner, name, address, bytes));
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  GANTRY_TRY(inject("kernel_get"));
  gantry_kernel* found = nullptr;
  GANTRY_TRY(inner().kernel_get(module->inner, name, &found, attributes));
  *kernel = module->wrap(found, attributes->max_threads_per_block);
  return {};
}

Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  GANTRY_TRY(inject("module_phase_kernel"));
  gantry_kernel* found = nullptr;
  GANTRY_TRY(inner().module_phase_kernel(module->inner, phase, &found));
  *kernel = found != nullptr ? module->wrap(found, 1) : nullptr;
  return {};
}

Status kernel_occupancy(gantry_kernel* kernel, uint32_t threads, uint32_t dynamic_shared_bytes,
                        uint32_t* blocks) {
  GANTRY_TRY(inject("kernel_occupancy"));
  return Status(inner().kernel_occupancy(kernel->inner, threads, dynamic_shared_bytes, blocks));
}

gantry_queue* wrap_queue(gantry_device* device, gantry_queue* inner_queue, bool is_exclusive) {
  ++device->queues;
  return new gantry_queue{std::make_unique<Queue>(*device, inner_queue, is_exclusive)};
}

Status queue_create(gantry_device* device, uint32_t queue_flags, gantry_queue** handle) {
  GANTRY_TRY(inject("queue_create"));
  gantry_queue* created = nullptr;
  GANTRY_TRY(inner().queue_create(device->inner, queue_flags, &created));
  *handle = wrap_queue(device, created, (queue_flags & GANTRY_QUEUE_EXCLUSIVE) != 0);
  return {};
}

Status queue_adopt(gantry_device* device, void* native, gantry_queue** handle) {
  GANTRY_TRY(inject("queue_adopt"));
  gantry_queue* adopted = nullptr;
  GANTRY_TRY(inner().queue_adopt(device->inner, native, &adopted));
  *handle = wrap_queue(device, adopted, true);
  return {};
}

void queue_destroy(gantry_queue* handle) {
  {
    Queue::Call call(*handle->queue, "queue_destroy");
    handle->queue->destroy();
  }
  --handle->queue->device().queues;
  delete handle;
}

void inject_loss(Queue& queue, std::string_view slot) {
  if (Status injected = inject(slot); !injected.ok()) {
    queue.lose_device(std::move(injected));
  }
}

Status queue_poll(gantry_queue* handle, gantry_ticket* completed) {
  Queue::Call call(*handle->queue, "queue_poll");
  inject_loss(*handle->queue, "queue_poll");
  return handle->queue->poll(completed);
}

Status queue_wait(gantry_queue* handle, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed) {
  Queue::Call call(*handle->queue, "queue_wait");
  inject_loss(*handle->queue, "queue_wait");
  return handle->queue->wait(ticket, timeout_nanoseconds, completed);
}

Status native_handle(gantry_device* device, gantry_queue* handle, gantry_native_kind kind,
                     void** native) {
  require((handle != nullptr) == (kind == GANTRY_NATIVE_QUEUE),
          "native_handle takes a queue for GANTRY_NATIVE_QUEUE, and for nothing else");
  GANTRY_TRY(inject("native_handle"));
  gantry_queue* queue = handle != nullptr ? handle->queue->inner_queue() : nullptr;
  return Status(inner().native_handle(device->inner, queue, kind, native));
}

template <class Function>
Function* optional(Function* wrapped, std::type_identity_t<Function>* ours) {
  return wrapped != nullptr && !Options::get().minimal ? ours : nullptr;
}

gantry_plugin_table make_table() {
  const bool signals = !Options::get().no_signal;
  return {
      .size = sizeof(gantry_plugin_table),
      .version = GANTRY_PLUGIN_VERSION,
      .name = inner().name,
      .init = slot<init>,
      .shutdown = shutdown,
      .device_info = slot<device_info>,
      .image_match = image_match,
      .device_open = slot<device_open>,
      .device_close = device_close,
      .device_limit = optional(inner().device_limit, slot<device_limit>),
      .mem_alloc = slot<mem_alloc>,
      .mem_free = slot<mem_free>,
      .mem_available = optional(inner().mem_available, slot<mem_available>),
      .host_pin = optional(inner().host_pin, slot<host_pin>),
      .host_unpin = optional(inner().host_unpin, slot<host_unpin>),
      .pointer_info = optional(inner().pointer_info, slot<pointer_info>),
      .peer_enable = optional(inner().peer_enable, slot<peer_enable>),
      .module_load = slot<module_load>,
      .module_unload = slot<module_unload>,
      .module_global = slot<module_global>,
      .kernel_get = slot<kernel_get>,
      .module_phase_kernel = slot<module_phase_kernel>,
      .kernel_occupancy = optional(inner().kernel_occupancy, slot<kernel_occupancy>),
      .queue_create = slot<queue_create>,
      .queue_destroy = queue_destroy,
      .queue_mark = slot<queue_mark>,
      .queue_poll = slot<queue_poll>,
      .queue_wait = optional(inner().queue_wait, slot<queue_wait>),
      .launch = slot<launch>,
      .copy = slot<copy>,
      .copy_rect = optional(inner().copy_rect, slot<copy_rect>),
      .fill = optional(inner().fill, slot<fill>),
      .native_handle = optional(inner().native_handle, slot<native_handle>),
      .module_build_key = optional(inner().module_build_key, module_build_key),
      .module_binary = optional(inner().module_binary, slot<module_binary>),
      .module_load_binary = optional(inner().module_load_binary, slot<module_load_binary>),
      .device_adopt = optional(inner().device_adopt, slot<device_adopt>),
      .queue_adopt = optional(inner().queue_adopt, slot<queue_adopt>),
      .event_record = optional(inner().event_record, slot<event_record>),
      .event_import = optional(inner().event_import, slot<event_import>),
      .event_destroy = optional(inner().event_destroy, event_destroy),
      .event_native = optional(inner().event_native, event_native),
      .event_poll = optional(inner().event_poll, slot<event_poll>),
      .queue_await = optional(inner().queue_await, slot<queue_await>),
      .event_create = optional(signals ? inner().event_create : nullptr, slot<event_create>),
      .event_signal = optional(signals ? inner().event_signal : nullptr, slot<event_signal>),
      .suggest_setting = optional(inner().suggest_setting, suggest_setting),
      // The application can see its effect, so even the minimal mode keeps it.
      .device_bind_thread = inner().device_bind_thread != nullptr ? device_bind_thread : nullptr,
      .is_in_callback = optional(inner().is_in_callback, inner().is_in_callback),
  };
}

}  // namespace
}  // namespace gantry::wrapper

const gantry_plugin_table* gantry_plugin() {
  static const gantry_plugin_table table = gantry::wrapper::make_table();
  return &table;
}
