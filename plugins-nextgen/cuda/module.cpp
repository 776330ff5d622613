#include "plugins-nextgen/cuda/module.h"

#include <memory>

#include "plugins-nextgen/cuda/structors.h"
#include "support/images/image_format.h"
#include "support/plugin/kernel_arguments.h"
#include "support/text.h"

namespace gantry::cuda {
namespace {

struct PhaseNames {
  const char* kernel;
  const char* array;
};
constexpr PhaseNames kPhaseNames[] = {{"nvptx$device$init", "__init_array"},
                                      {"nvptx$device$fini", "__fini_array"}};

Status load_into(gantry_module& module, Bytes image) {
  // The driver is told no size: it reads PTX up to a NUL, which the compiler leaves out, and
  // follows a cubin's own offsets, which identify_image checks.
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  if (identity.format != ImageFormat::kCubin && identity.format != ImageFormat::kPtx) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "the image is for {}", identity.architecture);
  }
  const std::string terminated(as_text(image));
  char messages[4096] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {messages, as_pointer(sizeof messages - 1)};
  Status loaded = CUDA_CALL(cuModuleLoadDataEx, &module.handle, terminated.c_str(),
                            std::size(options), options, values);
  if (!loaded.ok() && messages[0] != '\0') {
    return error(GANTRY_ERROR_INVALID_IMAGE, "{}: {}", loaded.message(), trim(messages));
  }
  return loaded;
}

Status write_array(gantry_module& module, gantry_module::Phase& phase, const char* array_name) {
  // The application may have queued work on either default stream, or be capturing one.
  CUstream stream = nullptr;
  GANTRY_TRY(CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
  const std::unique_ptr<CUstream_st, decltype(driver.cuStreamDestroy)> owned(
      stream, driver.cuStreamDestroy);
  const size_t bytes = phase.structors.size() * sizeof(CUdeviceptr);
  GANTRY_TRY(CUDA_CALL(cuMemAlloc, &phase.array, bytes));
  CUdeviceptr next = phase.array;
  for (const std::string& name : phase.structors) {
    CUdeviceptr variable = 0;
    GANTRY_TRY(CUDA_CALL(cuModuleGetGlobal, &variable, nullptr, module.handle, name.c_str()));
    GANTRY_TRY(CUDA_CALL(cuMemcpyDtoDAsync, next, variable, sizeof(CUdeviceptr), stream));
    next += sizeof(CUdeviceptr);
  }
  for (auto [suffix, bound] : {std::pair{"start", phase.array}, std::pair{"end", next}}) {
    std::string name = fmt::format("{}_{}", array_name, suffix);
    CUdeviceptr variable = 0;
    GANTRY_TRY(CUDA_CALL(cuModuleGetGlobal, &variable, nullptr, module.handle, name.c_str()));
    GANTRY_TRY(CUDA_CALL(cuMemcpyHtoDAsync, variable, &bound, sizeof bound, stream));
    GANTRY_TRY(CUDA_CALL(cuStreamSynchronize, stream));
  }
  return {};
}

Result<uint32_t> attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  GANTRY_TRY(CUDA_CALL(cuFuncGetAttribute, &value, which, function));
  return static_cast<uint32_t>(value);
}

// Unless it is asked, the driver allows a block only 48 KiB.
Status allow_all_shared_memory(const gantry_device& device, CUfunction function,
                               uint32_t static_bytes) {
  int most = 0;
  GANTRY_TRY(CUDA_CALL(cuDeviceGetAttribute, &most,
                       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device.handle));
  return CUDA_CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   most - static_cast<int>(static_bytes));
}

std::optional<std::vector<gantry_kernel::Parameter>> parameters_of(CUfunction function) {
  if (driver.cuFuncGetParamInfo == nullptr) {
    return std::nullopt;
  }
  std::vector<gantry_kernel::Parameter> found;
  gantry_kernel::Parameter next{};
  CUresult result = CUDA_SUCCESS;
  while ((result = driver.cuFuncGetParamInfo(function, found.size(), &next.offset, &next.bytes)) ==
         CUDA_SUCCESS) {
    found.push_back(next);
  }
  // The driver has no call that counts the parameters, so this error marks their end.
  return result == CUDA_ERROR_INVALID_VALUE ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace

Status check_arguments(const gantry_launch& launch) {
  const auto& parameters = launch.kernel->parameters;
  return !parameters || packed_bytes(launch, *parameters) != 0
             ? Status()
             : check_each_argument(launch, *parameters);
}

uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  Result<ImageIdentity> identity = identify_image(as_bytes(image, bytes));
  if (!identity.ok() || !identity->architecture.starts_with("sm_")) {
    return 0;
  }
  char* suffix = nullptr;
  const uint32_t built = std::strtoul(identity->architecture.c_str() + 3, &suffix, 10);
  const uint32_t present = compute_capability(index);
  const bool is_cubin = identity->format == ImageFormat::kCubin;
  // Machine code runs on later chips of its generation, and PTX on any later chip. A suffix narrows
  // that: "f" to the generation, "a" to the one chip.
  if (built > present || (*suffix == 'a' && built != present) ||
      ((is_cubin || *suffix == 'f') && built / 10 != present / 10)) {
    return 0;
  }
  constexpr uint32_t kNeedsNoCompiling = 1000;
  return built + (is_cubin ? kNeedsNoCompiling : 0);
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  const Bytes contents = as_bytes(image, bytes);
  std::unique_ptr<gantry_module> loaded(new gantry_module{device});
  for (size_t phase = 0; phase < loaded->phases.size(); ++phase) {
    GANTRY_ASSIGN(loaded->phases[phase].structors,
                  find_structors(contents, kPhaseNames[phase].array));
  }
  for (std::string_view function : {"vprintf", "__assertfail"}) {
    loaded->writes_output |= as_text(contents).find(function) != std::string_view::npos;
  }
  loaded->spills = read_spills_trailer(contents);
  const ContextScope scope(*device);
  GANTRY_TRY(scope.status());
  GANTRY_TRY(load_into(*loaded, contents));
  *module = loaded.release();
  return {};
}

Status module_unload(gantry_module* module) {
  std::unique_ptr<gantry_module> owned(module);
  const ContextScope scope(*module->device);
  if (!scope.is_alive()) {
    return {};  // it went with its context
  }
  for (const gantry_module::Phase& phase : module->phases) {
    if (phase.array != 0) {
      driver.cuMemFree(phase.array);
    }
  }
  return CUDA_CALL(cuModuleUnload, module->handle);
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  const ContextScope scope(*module->device);
  GANTRY_TRY(scope.status());
  CUdeviceptr found = 0;
  GANTRY_TRY(CUDA_CALL(cuModuleGetGlobal, &found, bytes, module->handle, name).within(name));
  *address = as_pointer(found);
  return {};
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  const ContextScope scope(*module->device);
  GANTRY_TRY(scope.status());
  CUfunction function = nullptr;
  GANTRY_TRY(CUDA_CALL(cuModuleGetFunction, &function, module->handle, name).within(name));
  attributes->warp_size = 32;
  GANTRY_ASSIGN(attributes->max_threads_per_block,
                attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  GANTRY_ASSIGN(attributes->registers, attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS));
  GANTRY_ASSIGN(attributes->private_bytes, attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  GANTRY_ASSIGN(attributes->static_shared_bytes,
                attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  GANTRY_TRY(allow_all_shared_memory(*module->device, function, attributes->static_shared_bytes));
  const auto spills = module->spills.find(name);
  attributes->knows_spills = spills != module->spills.end() || attributes->private_bytes == 0;
  attributes->spill_bytes = spills != module->spills.end() ? spills->second : 0;
  gantry_kernel found = {module, function, attributes->private_bytes,
                         is_target_region(name) ? std::nullopt : parameters_of(function)};
  std::scoped_lock lock(module->mutex);
  *kernel = &module->kernels.try_emplace(name, std::move(found)).first->second;
  return {};
}

Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  *kernel = nullptr;
  gantry_module::Phase& state = module->phases[phase];
  if (state.structors.empty()) {
    return {};
  }
  const ContextScope scope(*module->device);
  GANTRY_TRY(scope.status());
  if (state.array == 0) {
    GANTRY_TRY(write_array(*module, state, kPhaseNames[phase].array));
  }
  gantry_kernel_attributes unused{};
  return kernel_get(module, kPhaseNames[phase].kernel, kernel, &unused);
}

Status kernel_occupancy(gantry_kernel* kernel, uint32_t threads, uint32_t dynamic_shared_bytes,
                        uint32_t* blocks) {
  const ContextScope scope(*kernel->module->device);
  GANTRY_TRY(scope.status());
  int count = 0;
  GANTRY_TRY(CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &count, kernel->function,
                       static_cast<int>(threads), dynamic_shared_bytes));
  *blocks = count;
  return {};
}

}  // namespace gantry::cuda
