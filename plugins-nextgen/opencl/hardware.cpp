#include "plugins-nextgen/opencl/hardware.h"

#include <algorithm>
#include <cstdio>

#include "support/plugin/spirv.h"
#include "support/text.h"

namespace gantry::opencl {
namespace {

constexpr const char* kStrategyNames[] = {"usm", "svm", "bufferdevaddr"};

// `list(count, handles, &count)` is asked for the count, and then for that many.
template <class Handle, class List>
Result<std::vector<Handle>> enumerate(List list) {
  cl_uint count = 0;
  GANTRY_TRY(list(0, nullptr, &count));
  std::vector<Handle> handles(count);
  GANTRY_TRY(count > 0 ? list(count, handles.data(), nullptr) : Status());
  return handles;
}

gantry_device_type type_of(const Hardware& device) {
  const auto type = device.number<cl_device_type>(CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) {
    return GANTRY_DEVICE_GPU;
  }
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? GANTRY_DEVICE_CPU : GANTRY_DEVICE_ACCELERATOR;
}

std::string name_of(cl_platform_id platform) {
  return ask_text(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

Hardware::Kind kind_of(std::string_view driver) {
  if (driver.starts_with("Intel(R) OpenCL")) {
    return driver.ends_with("Graphics") ? Hardware::kIntelGpu : Hardware::kIntelCpu;
  }
  return driver == "Portable Computing Language" ? Hardware::kPocl : Hardware::kOther;
}

// The driver lists its languages in any order, as in "SPIR-V_1.2 SPIR-V_1.0".
spirv::Support support_of(const Hardware& device) {
  spirv::Support support = {.half_precision = device.has("cl_khr_fp16"),
                            .double_precision = device.has("cl_khr_fp64"),
                            .atomics_of_64_bits = device.has("cl_khr_int64_base_atomics")};
  const std::string languages = device.text(CL_DEVICE_IL_VERSION);
  for (const std::string_view name : split(languages, ' ')) {
    if (name.size() == std::strlen("SPIR-V_1.0") && name.starts_with("SPIR-V_")) {
      support.version = std::max(support.version, {static_cast<uint32_t>(name[7] - '0'),
                                                   static_cast<uint32_t>(name[9] - '0')});
    }
  }
  return support;
}

bool has_svm(const Hardware& device, cl_device_svm_capabilities all_of) {
  return (device.number<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) & all_of) == all_of;
}

bool has_usm(const Hardware& device, cl_device_info kind) {
  return device.has("cl_intel_unified_shared_memory") &&
         (device.number<cl_bitfield>(kind) & CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL) != 0;
}

bool has_strategy(const Hardware& device, Strategy strategy) {
  switch (strategy) {
    case Strategy::kUsm:
      return has_usm(device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
    case Strategy::kSvm:
      return has_svm(device, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    case Strategy::kBuffers:
      return device.has("cl_ext_buffer_device_address") &&
             cl.clCreateBufferWithProperties != nullptr;
  }
  return false;
}

Result<Strategy> choose_device_memory(const Hardware& device, std::optional<Strategy> wanted) {
  std::vector<std::string_view> others;
  for (const Strategy strategy : {Strategy::kUsm, Strategy::kSvm, Strategy::kBuffers}) {
    if (has_strategy(device, strategy) && strategy == wanted.value_or(strategy)) {
      return strategy;
    }
    if (has_strategy(device, strategy)) {
      others.emplace_back(kStrategyNames[static_cast<size_t>(strategy)]);
    }
  }
  if (!wanted || others.empty()) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "its memory has no addresses that a kernel could keep");
  }
  return error(GANTRY_ERROR_UNSUPPORTED, "GANTRY_OPENCL_ALLOC asks for {}, and it has only {}",
               kStrategyNames[static_cast<size_t>(*wanted)], join(others, " and "));
}

// A kernel's output and its failures reach the host while it runs. SVM promises that only with
// atomics, and buffers never.
Result<Strategy> choose_host_memory(const Hardware& device) {
  const bool by_usm = has_usm(device, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
  const bool by_svm = has_svm(device, CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS);
  if (!by_usm && !by_svm) {
    return Status(GANTRY_ERROR_UNSUPPORTED,
                  "it has no memory that the host and a running kernel can share");
  }
  return by_usm && (device.device_memory == Strategy::kUsm || !by_svm) ? Strategy::kUsm
                                                                       : Strategy::kSvm;
}

Status check_language(const Hardware& device) {
  auto lacks = [](const char* what) {
    return error(GANTRY_ERROR_UNSUPPORTED, "its driver does not take {}", what);
  };
  if (device.support.version == spirv::Version()) {
    return lacks("SPIR-V");
  }
  if (device.number<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64) {
    return lacks("64-bit addresses");
  }
  // They were part of OpenCL 2, which has no such question.
  if (!device.text(CL_DEVICE_VERSION).starts_with("OpenCL 2.") &&
      device.number<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) == CL_FALSE) {
    return lacks("generic pointers");
  }
  if (device.number<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE) == 0) {
    return lacks("variables in a module");
  }
  return {};
}

Result<Hardware> examine(const std::shared_ptr<Driver>& driver, cl_device_id handle,
                         std::optional<Strategy> wanted) {
  Hardware device = {driver, handle, ask_text(cl.clGetDeviceInfo, handle, CL_DEVICE_EXTENSIONS)};
  device.type = type_of(device);
  device.kind = kind_of(name_of(driver->handle));
  device.support = support_of(device);
  GANTRY_TRY(check_language(device));
  GANTRY_ASSIGN(device.device_memory, choose_device_memory(device, wanted));
  GANTRY_ASSIGN(device.host_memory, choose_host_memory(device));
  device.reaches_host = has_svm(device, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) ||
                        has_usm(device, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL);
  device.max_group_size =
      std::min<size_t>(device.number<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), spirv::kMostThreads);
  device.shared_bytes = device.number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  return device;
}

// One broken driver or device is no reason to do without the others.
void add_devices_of(cl_platform_id platform, std::optional<Strategy> wanted, Survey& survey) {
  const auto driver = std::make_shared<Driver>(platform);
  const std::string name = in_quotes(name_of(platform));
  const auto handles = enumerate<cl_device_id>([&](cl_uint room, auto to, auto count) {
    return CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, room, to, count);
  });
  if (!handles.ok()) {
    survey.left_out.push_back(
        fmt::format("the driver {} has no device: {}", name, handles.status().message()));
    return;
  }
  for (cl_device_id handle : *handles) {
    if (Result<Hardware> device = examine(driver, handle, wanted); device.ok()) {
      driver->devices.push_back(handle);
      survey.offered.push_back(std::move(*device));
    } else {
      survey.left_out.push_back(
          fmt::format("{} of {} is left out: {}",
                      in_quotes(ask_text(cl.clGetDeviceInfo, handle, CL_DEVICE_NAME)), name,
                      device.status().message()));
    }
  }
}

}  // namespace

Result<std::shared_ptr<Context>> Driver::context() {
  std::scoped_lock lock(mutex_);
  if (context_ == nullptr) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(handle), 0};
    GANTRY_ASSIGN(Owned<cl_context> made, CL_CREATE(clCreateContext, properties, devices.size(),
                                                    devices.data(), nullptr, nullptr));
    context_.reset(new Context{std::move(made)});
  }
  return context_;
}

cl_device_info Hardware::shared_usm() const {
  const cl_device_info shared = driver->devices.size() == 1
                                    ? CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
                                    : CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL;
  return number<cl_bitfield>(shared) != 0 ? shared : CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL;
}

bool Hardware::has(std::string_view extension) const {
  return is_one_of(extension, split(extensions, ' '));
}

Result<Survey> find_hardware(std::optional<Strategy> wanted) {
  const auto platforms = enumerate<cl_platform_id>(
      [](cl_uint room, auto to, auto count) { return CL_CALL(clGetPlatformIDs, room, to, count); });
  GANTRY_TRY(platforms.status().within("the OpenCL loader found no driver"));
  Survey survey;
  for (cl_platform_id platform : *platforms) {
    add_devices_of(platform, wanted, survey);
  }
  std::ranges::stable_partition(
      survey.offered, [](const Hardware& each) { return each.type != GANTRY_DEVICE_CPU; });
  return survey;
}

}  // namespace gantry::opencl
