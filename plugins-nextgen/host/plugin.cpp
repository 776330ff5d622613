// The CPU as a device: its table, its memory and its modules.
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "plugins-nextgen/host/image_bindings.h"
#include "plugins-nextgen/host/loaded_image.h"
#include "plugins-nextgen/host/queue.h"
#include "support/images/image_format.h"
#include "support/plugin/slot.h"

struct gantry_device {
  int32_t number;
};

struct gantry_module {
  std::unique_ptr<gantry::host::LoadedImage> image;
  gantry_kernel destructors;
  std::mutex mutex;  // guards the two maps
  std::map<void*, gantry_kernel> kernels;
  std::map<void*, gantry::host::GridKernel> grid_kernels;
};

namespace gantry::host {
namespace {

const gantry_services* services = nullptr;

Status init(const gantry_services* given, uint32_t* device_count) {
  services = given;
  read_stack_setting(*services);
  *device_count = services->setting_number("GANTRY_HOST_DEVICES");
  return {};
}

Status device_info(uint32_t index, gantry_device_info* info) {
  cpu_set_t allowed;
  const bool has_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  *info = {
      .type = GANTRY_DEVICE_CPU,
      .features = GANTRY_FEATURE_REACHES_HOST_MEMORY | GANTRY_FEATURE_COPIES_PAGEABLE |
                  GANTRY_FEATURE_NEEDS_NO_STAGING | GANTRY_FEATURE_DRIVER_HEAP |
                  GANTRY_FEATURE_COMPUTES_IN_PINNED | GANTRY_FEATURE_ALLOWS_RACING_READS |
                  GANTRY_FEATURE_SHARES_CONCURRENTLY,
      .name = "CPU",
      .vendor = "unknown",
      .foreign_runtime = "none",
      .memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
      .clock_hz = 1'000'000'000,
      .compute_units = static_cast<uint32_t>(has_affinity ? CPU_COUNT(&allowed) : 1),
      .warp_size = cpu::kWarpSize,
      .max_threads_per_block = cpu::kMostThreads,
      .max_threads_per_unit = cpu::kMostThreads,
      .max_shared_bytes = cpu::kMostSharedBytes,
      .max_blocks = {INT32_MAX, UINT16_MAX, UINT16_MAX},
      .max_grid_threads = uint64_t{INT32_MAX} * cpu::kMostThreads,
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
  gantry_kernel found{};
  if (const auto* record = module->image->find(std::string(name) + cpu::kRecordSuffix)) {
    GANTRY_ASSIGN(GridKernel read,
                  GridKernel::read(symbol->address, as_bytes(record->address, record->bytes)));
    found.grid = &module->grid_kernels.try_emplace(symbol->address, std::move(read)).first->second;
    *attributes = found.grid->attributes();
  } else {
    found.function = reinterpret_cast<void (*)()>(symbol->address);
    *attributes = {1, 1, GANTRY_UNKNOWN, GANTRY_UNKNOWN, GANTRY_UNKNOWN};
  }
  *kernel = &module->kernels.try_emplace(symbol->address, found).first->second;
  return {};
}

// A core runs one block at a time.
Status kernel_occupancy(gantry_kernel*, uint32_t /*threads*/, uint32_t /*dynamic_shared_bytes*/,
                        uint32_t* blocks) {
  *blocks = 1;
  return {};
}

Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  // The dynamic linker has run the constructors.
  *kernel = phase == GANTRY_MODULE_DESTRUCT ? &module->destructors : nullptr;
  return {};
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
};

}  // namespace
}  // namespace gantry::host

const gantry_plugin_table* gantry_plugin() {
  return &gantry::host::kTable;
}
