#include "plugins-nextgen/opencl/device.h"

#include <algorithm>
#include <array>

#include "plugins-nextgen/opencl/clock.h"
#include "plugins-nextgen/opencl/process.h"
#include "plugins-nextgen/opencl/rewriting.h"
#include "support/device_ids.h"
#include "support/log.h"
#include "support/plugin/exit.h"
#include "support/plugin/spirv.h"
#include "support/text.h"

namespace gantry::opencl {
namespace {

// From OpenMP's "Additional Definitions".
constexpr int32_t kRuntimeOpencl = 3;

struct Vendor {
  cl_uint pci_id;
  const char* name;
  int32_t openmp_id;
};
constexpr Vendor kVendors[] = {{0x1002, "amd", kVendorAmd},
                               {0x8086, "intel", kVendorIntel},
                               {0x10de, "nvidia", kVendorNvidia}};

struct Machine {
  const gantry_services& services;
  Survey survey;
  uint64_t max_async_copy_bytes;
  bool profiles_queues;
};

Machine* machine = nullptr;

std::optional<Strategy> wanted_strategy(const gantry_services& services) {
  constexpr const char* kSetting = "GANTRY_OPENCL_ALLOC";
  constexpr Strategy kChoices[] = {Strategy::kUsm, Strategy::kUsm, Strategy::kSvm,
                                   Strategy::kBuffers};
  if (services.setting_text(kSetting) == nullptr) {
    return std::nullopt;
  }
  return kChoices[services.setting_number(kSetting)];
}

Vendor vendor_of(const Hardware& device) {
  const auto* known =
      std::ranges::find(kVendors, device.number<cl_uint>(CL_DEVICE_VENDOR_ID), &Vendor::pci_id);
  return known != std::end(kVendors) ? *known : Vendor{0, "unknown", 0};
}

// A card has the same text here as under its vendor's own plugin.
std::string uuid_of(const Hardware& device, uint32_t index) {
  if (!device.has("cl_khr_device_uuid")) {
    return fmt::format("OpenCL-{}", index);
  }
  const auto uuid = device.number<std::array<uint8_t, CL_UUID_SIZE_KHR>>(CL_DEVICE_UUID_KHR);
  return device.type == GANTRY_DEVICE_GPU && vendor_of(device).openmp_id == kVendorIntel
             ? spell_uuid_reversed(uuid)
             : spell_uuid(std::as_bytes(std::span(uuid)));
}

std::string pci_address_of(const Hardware& device) {
  if (!device.has("cl_khr_pci_bus_info")) {
    return {};
  }
  const auto pci = device.number<cl_device_pci_bus_info_khr>(CL_DEVICE_PCI_BUS_INFO_KHR);
  return spell_pci_address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
}

uint32_t features_of(const Hardware& device) {
  auto host_memory_can = [&](cl_device_info kind, cl_bitfield ability) {
    return device.host_memory == Strategy::kSvm || device.type == GANTRY_DEVICE_CPU ||
           (device.number<cl_bitfield>(kind) & ability) != 0;
  };
  uint32_t features = GANTRY_FEATURE_RUNS_GRIDS;
  // The driver could copy any memory, but the kernel that copies rectangles could not.
  if (device.reaches_host) {
    features |= GANTRY_FEATURE_REACHES_HOST_MEMORY | GANTRY_FEATURE_COPIES_PAGEABLE;
  }
  if (device.has_only_host_memory()) {
    features |= GANTRY_FEATURE_NEEDS_NO_STAGING | GANTRY_FEATURE_COMPUTES_IN_PINNED;
  }
  if (!host_memory_can(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL,
                       CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL)) {
    features |= GANTRY_FEATURE_NO_HOST_ATOMICS;
  }
  if (host_memory_can(device.shared_usm(), CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL)) {
    features |= GANTRY_FEATURE_SHARES_CONCURRENTLY;
  }
  return features;
}

std::string build_flags_for(const Hardware& device) {
  std::vector<std::string_view> flags;
  // Otherwise OpenCL allows these an error of 2.5 and 3 units in the last place.
  if ((device.number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    flags.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  }
  // Otherwise the driver cannot say where a variable lies.
  if (device.kind == Hardware::kIntelGpu) {
    flags.emplace_back("-cl-take-global-address");
  }
  return join(flags, " ");
}

gantry_device* open_in(std::shared_ptr<Context> context, const Hardware& device) {
  std::string flags = build_flags_for(device);
  // A CPU's name does not tell which instructions it has, but the first bytes of its UUID do.
  std::string key = fmt::format(
      "{} {} {} units {} driver {} flags {} rewriting {}", device.text(CL_DEVICE_NAME),
      device.type == GANTRY_DEVICE_CPU ? uuid_of(device, 0) : "", device.text(CL_DEVICE_VERSION),
      device.number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), device.text(CL_DRIVER_VERSION), flags,
      kRewritingVersion);
  return new gantry_device{device, std::move(context), std::move(flags), std::move(key)};
}

}  // namespace

Status with_compiler(const Hardware& device, const std::function<Status()>& compile) {
  if (device.kind != Hardware::kIntelCpu) {
    return compile();
  }
  // This driver calls the loader while it holds the lock that every build takes.
  Status outcome;
  auto work = [&] { outcome = compile(); };
  machine->services.under_loader_lock([](void* data) { (*static_cast<decltype(work)*>(data))(); },
                                      &work);
  return outcome;
}

const Hardware& hardware_at(uint32_t index) {
  return machine->survey.offered[index];
}

bool profiles_queues() {
  return machine->profiles_queues;
}

Status init(const gantry_services* services, uint32_t* device_count) {
  set_log_level(services->log_level);
  hand_log_to(services->log);
  const VendorLoading loading(*services);
  GANTRY_TRY(open_loader());
  const DriversStarting starting;
  GANTRY_ASSIGN(Survey survey, find_hardware(wanted_strategy(*services)));
  std::ranges::for_each(survey.offered, settle_driver);
  *device_count = survey.offered.size();
  machine = new Machine{*services, std::move(survey),
                        services->setting_number("LIBOMPTARGET_OPENCL_MAX_ASYNC_COPY_BYTES"),
                        services->setting_number("CHIP_OCL_DISABLE_QUEUE_PROFILING") == 0};
  return {};
}

void shutdown() {
  delete std::exchange(machine, nullptr);
}

const char* left_out(uint32_t number) {
  const std::vector<std::string>& all = machine->survey.left_out;
  return number < all.size() ? all[number].c_str() : nullptr;
}

Status device_info(uint32_t index, gantry_device_info* info) {
  const Hardware& device = hardware_at(index);
  const Vendor vendor = vendor_of(device);
  const bool is_cpu = device.type == GANTRY_DEVICE_CPU;
  *info = {
      .type = device.type,
      .features = features_of(device),
      .architecture = "spirv64",
      .vendor_id = vendor.openmp_id,
      .foreign_runtime = "opencl",
      .foreign_runtime_id = kRuntimeOpencl,
      .memory_bytes = device.number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .clock_hz = clock_hz_of(device),
      .compute_units = device.number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
      .warp_size = spirv::kWarpSize,
      .max_threads_per_block = device.max_group_size,
      .max_threads_per_unit = device.max_group_size,
      .max_shared_bytes = static_cast<uint32_t>(device.shared_bytes),
      .max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX},
      .max_grid_threads = UINT32_MAX,
      .max_async_copy_bytes = machine->max_async_copy_bytes,
      // On a CPU, a thread that spins takes a core from the kernel that it waits for.
      .spin_nanoseconds = is_cpu ? 20'000U : 2'000'000U,
      .queue_depth = 128,
      .max_waiting_copy_bytes = 64 * kKiB,
      .light_iterations = is_cpu ? 0U : 2U,
      .core_clock_khz = device.number<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1000,
      .cache_bytes = device.number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
  };
  set_text(info->name, trim(device.text(CL_DEVICE_NAME)));
  set_text(info->vendor, vendor.name);
  set_text(info->pci_address, pci_address_of(device));
  set_text(info->uuid, uuid_of(device, index));
  return {};
}

Status device_open(uint32_t index, int32_t /*number*/, gantry_device** device) {
  const Hardware& hardware = hardware_at(index);
  GANTRY_ASSIGN(std::shared_ptr<Context> context, hardware.driver->context());
  *device = open_in(std::move(context), hardware);
  return {};
}

Status device_adopt(uint32_t index, int32_t /*number*/, void* context, gantry_device** device) {
  const Hardware& hardware = hardware_at(index);
  auto* adopted = static_cast<cl_context>(context);
  if (std::ranges::count(ask_list<cl_device_id>(cl.clGetContextInfo, adopted, CL_CONTEXT_DEVICES),
                         hardware.handle) == 0) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "it is not a context of this device"};
  }
  GANTRY_TRY(CL_CALL(clRetainContext, adopted));
  *device = open_in(std::shared_ptr<Context>(new Context{Owned<cl_context>(adopted)}), hardware);
  return {};
}

}  // namespace gantry::opencl
