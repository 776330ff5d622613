// The CPU as a device. All work is done before the call that submits it returns, so a queue is only
// a counter.
#include <ffi.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "plugins-nextgen/host/image_bindings.h"
#include "plugins-nextgen/host/initial_threads.h"
#include "plugins-nextgen/host/loaded_image.h"
#include "support/image_format.h"
#include "support/plugin_slot.h"

struct gantry_device {
  int32_t number;
  gantry::host::InitialThreads threads;
};

// Either a function of the image, or else the image's destructors.
struct gantry_kernel {
  void (*function)();
  const gantry::host::LoadedImage* image;
};

struct gantry_module {
  std::unique_ptr<gantry::host::LoadedImage> image;
  gantry_kernel destructors;
  std::mutex mutex;  // guards `kernels`
  std::map<void*, gantry_kernel> kernels;
};

struct gantry_queue {
  gantry_device* device;
  gantry_ticket last = 0;
  // The signature of the last launch, which the next often shares.
  std::vector<ffi_type*> argument_types;
  ffi_cif signature{};
};

namespace gantry::host {
namespace {

const gantry_services* services = nullptr;

Status init(const gantry_services* given, uint32_t* device_count) {
  services = given;
  *device_count = services->setting_number("GANTRY_HOST_DEVICES");
  return {};
}

Status device_info(uint32_t index, gantry_device_info* info) {
  cpu_set_t allowed;
  const bool has_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  *info = {
      .type = GANTRY_DEVICE_CPU,
      .features = GANTRY_FEATURE_REACHES_HOST_MEMORY | GANTRY_FEATURE_COPIES_PAGEABLE |
                  GANTRY_FEATURE_NEEDS_NO_STAGING | GANTRY_FEATURE_DRIVER_HEAP,
      .name = "CPU",
      .vendor = "unknown",
      .foreign_runtime = "none",
      .memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
      .clock_hz = 1'000'000'000,
      .compute_units = static_cast<uint32_t>(has_affinity ? CPU_COUNT(&allowed) : 1),
      .warp_size = 1,
      .max_threads_per_block = 1,
      .max_threads_per_unit = 1,
      .max_blocks = {1, 1, 1},
      .max_grid_threads = 1,
      .max_async_copy_bytes = services->setting_number("LIBOMPTARGET_HOST_MAX_ASYNC_COPY_BYTES"),
  };
  utsname system{};
  uname(&system);
  set_text(info->architecture, system.machine);
  set_text(info->uuid, fmt::format("CPU-{}", index));
  return {};
}

uint32_t image_match(uint32_t /*index*/, const void* image, size_t bytes) {
  Result<ImageIdentity> identity = identify_image(as_bytes(image, bytes));
  return identity.ok() && identity->format == ImageFormat::kCpu ? 1 : 0;
}

Status device_open(uint32_t /*index*/, int32_t number, gantry_device** device) {
  if (number < 0 || number >= kMaxDeviceNumber) {
    return error(GANTRY_ERROR_UNSUPPORTED, "a CPU device's number must be below {}, not {}",
                 kMaxDeviceNumber, number);
  }
  *device = new gantry_device{number};
  return {};
}

Status mem_alloc(gantry_device*, gantry_memory_kind, size_t bytes, size_t alignment,
                 void** address) {
  if (posix_memalign(address, std::max(alignment, sizeof(void*)), bytes) != 0) {
    return {GANTRY_ERROR_OUT_OF_MEMORY, "posix_memalign: ENOMEM"};
  }
  return {};
}

Status mem_free(gantry_device*, gantry_memory_kind, void* address) {
  std::free(address);
  return {};
}

Status host_pin(gantry_device*, void* host, size_t /*bytes*/, void** device_address) {
  *device_address = host;
  return {};
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  GANTRY_ASSIGN(auto loaded, LoadedImage::load(as_bytes(image, bytes), device->number));
  gantry_kernel destructors = {.image = loaded.get()};
  *module = new gantry_module{std::move(loaded), destructors};
  return {};
}

Status module_unload(gantry_module* module) {
  delete module;
  return {};
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  const LoadedImage::Symbol* symbol = module->image->find(name);
  if (symbol == nullptr || symbol->is_function) {
    return error(GANTRY_ERROR_NOT_FOUND, "the image has no variable {}", name);
  }
  *address = symbol->address;
  *bytes = symbol->bytes;
  return {};
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  const LoadedImage::Symbol* symbol = module->image->find(name);
  if (symbol == nullptr || !symbol->is_function) {
    return error(GANTRY_ERROR_NOT_FOUND, "the image has no kernel {}", name);
  }
  std::scoped_lock lock(module->mutex);
  gantry_kernel found = {.function = reinterpret_cast<void (*)()>(symbol->address)};
  *kernel = &module->kernels.try_emplace(symbol->address, found).first->second;
  *attributes = {1, 1, GANTRY_UNKNOWN, GANTRY_UNKNOWN, GANTRY_UNKNOWN};
  return {};
}

Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  // The dynamic linker has run the constructors.
  *kernel = phase == GANTRY_MODULE_DESTRUCT ? &module->destructors : nullptr;
  return {};
}

Status queue_create(gantry_device* device, uint32_t /*flags*/, gantry_queue** queue) {
  *queue = new gantry_queue{device};
  return {};
}

Status queue_mark(gantry_queue* queue, uint32_t /*flags*/, gantry_ticket* ticket) {
  *ticket = ++queue->last;
  return {};
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  *completed = queue->last;
  return {};
}

Status prepare_signature(gantry_queue& queue, const gantry_launch& launch) {
  for (uint32_t i = 0; i < launch.argument_count; ++i) {
    if (launch.argument_sizes[i] != sizeof(void*)) {
      return error(GANTRY_ERROR_UNSUPPORTED, "argument {} has {} bytes; CPU kernels take only {}",
                   i, launch.argument_sizes[i], sizeof(void*));
    }
  }
  if (queue.signature.rtype != nullptr && queue.signature.nargs == launch.argument_count) {
    return {};
  }
  queue.argument_types.resize(launch.argument_count, &ffi_type_pointer);
  ffi_status code = ffi_prep_cif(&queue.signature, FFI_DEFAULT_ABI, launch.argument_count,
                                 &ffi_type_void, queue.argument_types.data());
  if (code != FFI_OK) {
    queue.signature = {};
    return error(GANTRY_ERROR_FAILED, "ffi_prep_cif: error {}", static_cast<int>(code));
  }
  return {};
}

// The grid means nothing here: the kernel asks libomp for its teams and threads.
Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket) {
  GANTRY_TRY(prepare_signature(*queue, *launch));
  struct Call {
    ffi_cif* signature;
    const gantry_launch* launch;
  } call = {&queue->signature, launch};
  auto make_call = [](void* argument) {
    auto [signature, work] = *static_cast<Call*>(argument);
    if (work->kernel->function == nullptr) {
      work->kernel->image->run_destructors();
      return;
    }
    ffi_call(signature, work->kernel->function, nullptr, const_cast<void**>(work->argument_values));
  };
  GANTRY_TRY(queue->device->threads.run({make_call, &call}));
  return queue_mark(queue, flags, ticket);
}

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket) {
  std::memcpy(copy->to, copy->from, copy->bytes);
  return queue_mark(queue, flags, ticket);
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket) {
  for (size_t row = 0; row < copy->rows; ++row) {
    std::memcpy(static_cast<std::byte*>(copy->row.to) + row * copy->to_pitch,
                static_cast<const std::byte*>(copy->row.from) + row * copy->from_pitch,
                copy->row.bytes);
  }
  return queue_mark(queue, flags, ticket);
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket) {
  std::memset(address, value, bytes);
  return queue_mark(queue, flags, ticket);
}

template <class... Args>
gantry_status nothing_to_do(Args...) {
  return nullptr;
}

constexpr gantry_plugin_table kTable = {
    .size = sizeof(gantry_plugin_table),
    .version = GANTRY_PLUGIN_VERSION,
    .name = "host",
    .init = slot<init>,
    .shutdown = [] {},
    .device_info = slot<device_info>,
    .image_match = image_match,
    .device_open = slot<device_open>,
    .device_close = [](gantry_device* device) { delete device; },
    .mem_alloc = slot<mem_alloc>,
    .mem_free = slot<mem_free>,
    .host_pin = slot<host_pin>,
    .host_unpin = nothing_to_do,
    .peer_enable = nothing_to_do,
    .module_load = slot<module_load>,
    .module_unload = slot<module_unload>,
    .module_global = slot<module_global>,
    .kernel_get = slot<kernel_get>,
    .module_phase_kernel = slot<module_phase_kernel>,
    .queue_create = slot<queue_create>,
    .queue_destroy = [](gantry_queue* queue) { delete queue; },
    .queue_mark = slot<queue_mark>,
    .queue_poll = slot<queue_poll>,
    .queue_depend = nothing_to_do,
    .launch = slot<launch>,
    .copy = slot<copy>,
    .copy_rect = slot<copy_rect>,
    .fill = slot<fill>,
};

}  // namespace
}  // namespace gantry::host

const gantry_plugin_table* gantry_plugin() {
  return &gantry::host::kTable;
}
