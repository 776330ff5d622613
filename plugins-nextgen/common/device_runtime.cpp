#include "plugins-nextgen/common/device_runtime.h"

#include <algorithm>

#include "support/settings.h"

namespace gantry {
namespace {

constexpr size_t kDefaultHeapBytes = 64 * kMiB;

// The layouts of LLVM's device runtime.
struct DeviceEnvironment {
  uint32_t debug_bits;
  uint32_t device_count;
  uint32_t device_number;
  uint32_t dynamic_shared_bytes;
  uint64_t clock_hz;
  uint64_t indirect_call_table;
  uint64_t indirect_call_count;
  uint64_t hardware_parallelism;
};

struct MemoryPool {
  void* next;
  uint64_t bytes;
};

}  // namespace

Result<DeviceVariable> find_variable(DeviceHandle& device, gantry_module* module,
                                     const char* name) {
  DeviceVariable variable{};
  GANTRY_TRY(
      device.check(device.table().module_global(module, name, &variable.address, &variable.bytes)));
  return variable;
}

Result<std::optional<DeviceVariable>> DeviceRuntime::find(const char* name) {
  Result<DeviceVariable> variable = find_variable(device_.handle(), module_, name);
  if (variable.status().is(GANTRY_ERROR_NOT_FOUND)) {
    return std::optional<DeviceVariable>();
  }
  GANTRY_TRY(variable.take_status());
  return std::optional(*variable);
}

Status DeviceRuntime::start(int device_count) {
  GANTRY_TRY(refuse_rpc());
  GANTRY_TRY(write_environment(device_count));
  return lend_heap();
}

Status DeviceRuntime::refuse_rpc() {
  for (const char* name : {"__llvm_libc_rpc_client", "__llvm_rpc_client"}) {
    GANTRY_ASSIGN(std::optional<DeviceVariable> client, find(name));
    if (client) {
      return {GANTRY_ERROR_UNSUPPORTED,
              "the image needs the RPC server of LLVM's GPU libc, which Gantry does not have; link "
              "it without that library"};
    }
  }
  return {};
}

Status DeviceRuntime::write_environment(int device_count) {
  GANTRY_ASSIGN(std::optional<DeviceVariable> variable, find("__omp_rtl_device_environment"));
  if (!variable) {
    return {};
  }
  const gantry_device_info& info = device_.handle().info();
  const DeviceEnvironment environment = {
      .debug_bits = static_cast<uint32_t>(settings().number(Setting::kDeviceRtlDebug)),
      .device_count = static_cast<uint32_t>(device_count),
      .device_number = static_cast<uint32_t>(device_.handle().number()),
      .dynamic_shared_bytes = static_cast<uint32_t>(settings().number(Setting::kSharedMemorySize)),
      .clock_hz = info.clock_hz,
      .hardware_parallelism = info.compute_units * (info.max_threads_per_unit / info.warp_size),
  };
  return device_.upload(variable->address, &environment,
                        std::min(variable->bytes, sizeof environment));
}

Status DeviceRuntime::lend_heap() {
  if (device_.handle().has(GANTRY_FEATURE_DRIVER_HEAP)) {
    return {};
  }
  GANTRY_ASSIGN(std::optional<DeviceVariable> variable, find("__omp_rtl_device_memory_pool"));
  const size_t bytes = settings().is_set(Setting::kHeapSize) ? settings().number(Setting::kHeapSize)
                                                             : kDefaultHeapBytes;
  if (!variable || variable->bytes < sizeof(MemoryPool) || bytes == 0) {
    return {};
  }
  Result<Allocator::Block> heap = device_.memory(GANTRY_MEMORY_DEVICE).allocate(bytes, 256);
  GANTRY_TRY(heap.status().within("the heap of LIBOMPTARGET_HEAP_SIZE"));
  heap_ = *heap;
  const MemoryPool pool = {heap_.address, bytes};
  return device_.upload(variable->address, &pool, sizeof pool);
}

}  // namespace gantry
