#include "plugins-nextgen/common/modules/device_runtime.h"

#include <algorithm>

#include "support/settings.h"

namespace gantry {
namespace {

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
  GANTRY_ASSIGN(std::optional<DeviceVariable> ours, find(device::kEnvironmentSymbol));
  if (ours) {
    return start_gantrys(*ours, device_count);
  }
  GANTRY_TRY(write_stock_environment(device_count));
  return lend_stock_heap();
}

Status DeviceRuntime::start_gantrys(const DeviceVariable& variable, int device_count) {
  device::Environment environment{};
  GANTRY_TRY(device_.download(&environment, variable.address,
                              std::min(variable.bytes, sizeof environment)));
  const bool is_first_version = environment.interface_version == device::kFirstInterfaceVersion;
  if (environment.interface_version < device::kFirstInterfaceVersion ||
      environment.interface_version > device::kInterfaceVersion ||
      variable.bytes !=
          (is_first_version ? offsetof(device::Environment, counters) : sizeof environment)) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "it was linked with version {} of Gantry's device runtime, and this library works "
                 "with versions {} to {}; link the program again",
                 environment.interface_version, device::kFirstInterfaceVersion,
                 device::kInterfaceVersion);
  }
  environment.device_number = device_.handle().number();
  environment.device_count = device_count;
  environment.max_teams = static_cast<int32_t>(settings().number(Setting::kNumTeams));
  environment.clock_hz = device_.handle().info().clock_hz;
  environment.lacks_host_atomics = device_.handle().has(GANTRY_FEATURE_NO_HOST_ATOMICS) ? 1 : 0;
  RuntimeMemory& memory = device_.runtime_memory();
  GANTRY_ASSIGN(const RuntimeMemory::OnDevice on_device, memory.on_device());
  environment.heap = on_device.heap;
  environment.counters = on_device.counters;
  if (is_first_version && environment.lacks_host_atomics != 0) {
    GANTRY_ASSIGN(copied_output_, memory.copied_output());
    environment.output = copied_output_->on_device();
  } else {
    GANTRY_ASSIGN(environment.output, memory.output(environment.interface_version));
  }
  is_gantrys_ = true;
  return device_.upload(variable.address, &environment, variable.bytes);
}

Status DeviceRuntime::provide_stack(uint32_t bytes) {
  if (bytes == 0) {
    return {};
  }
  GANTRY_ASSIGN(const DeviceVariable variable,
                find_variable(device_.handle(), module_, device::kStackBytesSymbol));
  const uint32_t given = device_.grow_stack(bytes);
  return device_.upload(variable.address, &given, sizeof given);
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

Status DeviceRuntime::write_stock_environment(int device_count) {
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

Status DeviceRuntime::lend_stock_heap() {
  if (device_.handle().has(GANTRY_FEATURE_DRIVER_HEAP)) {
    return {};
  }
  GANTRY_ASSIGN(std::optional<DeviceVariable> variable, find("__omp_rtl_device_memory_pool"));
  const size_t bytes = heap_bytes();
  if (!variable || variable->bytes < sizeof(MemoryPool) || bytes == 0) {
    return {};
  }
  Result<Allocator::Block> heap = device_.memory(GANTRY_MEMORY_DEVICE).allocate(bytes, 256);
  GANTRY_TRY(heap.status().within("the heap of LIBOMPTARGET_HEAP_SIZE"));
  stock_heap_ = *heap;
  // To find the heap's end, that runtime adds the size to this variable's address and not the
  // heap's.
  const uintptr_t end = as_address(stock_heap_.address) + bytes;
  const MemoryPool pool = {stock_heap_.address, end - as_address(variable->address)};
  return device_.upload(variable->address, &pool, sizeof pool);
}

}  // namespace gantry
