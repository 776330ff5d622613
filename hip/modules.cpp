// HIP's modules, and the kernels in them.
#include <unistd.h>

#include <vector>

#include "hip/kernels.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

// `extra` lists keys and their values. The buffer is a C struct of all the parameters.
hipError_t launch_packed(gantry_kernel_handle kernel, void* const* extra, const Shape& shape,
                         gantry_stream_handle stream) {
  std::byte* buffer = nullptr;
  const size_t* bytes = nullptr;
  for (; *extra != HIP_LAUNCH_PARAM_END && *extra != nullptr; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<std::byte*>(extra[1]);
    } else {
      HIP_TRY(require(*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE));
      bytes = static_cast<const size_t*>(extra[1]);
    }
  }
  HIP_TRY(require(bytes != nullptr && (buffer != nullptr || *bytes == 0)));
  const gantry_parameter* parameters = nullptr;
  size_t count = 0;
  if (gantry_kernel_get_parameters(kernel, &parameters, &count) != GANTRY_SUCCESS) {
    const gantry_argument whole = {buffer, *bytes};
    return launch(kernel, {&whole, *bytes > 0 ? 1U : 0U}, shape, stream);
  }
  std::vector<void*> values;
  for (const auto [offset, length] : std::span(parameters, count)) {
    HIP_TRY(require(offset + length <= *bytes));
    values.push_back(buffer + offset);
  }
  return launch(kernel, {parameters, count}, values.data(), shape, stream);
}

// `make(handle)` loads it.
template <class Make>
hipError_t load(hipModule_t* module, const void* source, Make make) {
  return call([&] {
    gantry_module_handle handle{};
    HIP_TRY(require(module != nullptr && source != nullptr));
    HIP_TRY(make(handle));
    *module = as_pointer<hipModule_t>(handle);
    return hipSuccess;
  });
}

hipError_t explain_lookup(gantry_error_code code) {
  return as_hip(code, GANTRY_ERROR_INVALID_IMAGE, hipErrorNoBinaryForGpu);
}

}  // namespace

GANTRY_HIP_EXPORT hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return load(module, path, [&](gantry_module_handle& handle) {
    HIP_TRY(require(access(path, F_OK) == 0, hipErrorFileNotFound));
    return as_hip(gantry_module_load_file(path, &handle));
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return load(module, image, [&](gantry_module_handle& handle) {
    size_t bytes = 0;
    HIP_TRY(gantry_image_get_size(image, &bytes));
    return as_hip(gantry_module_load(image, bytes, &handle));
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image,
                                                 unsigned option_count, hipJitOption* /*options*/,
                                                 void** /*values*/) {
  return option_count == 0 ? hipModuleLoadData(module, image)
                           : call([] { return hipErrorNotSupported; });
}

GANTRY_HIP_EXPORT hipError_t hipModuleUnload(hipModule_t module) {
  return call([&] { return gantry_module_unload(as_handle<gantry_module_handle>(module)); });
}

GANTRY_HIP_EXPORT hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module,
                                                  const char* name) {
  return call([&] {
    gantry_kernel_handle kernel{};
    HIP_TRY(require(function != nullptr));
    HIP_TRY(explain_lookup(gantry_module_get_kernel(as_handle<gantry_module_handle>(module),
                                                    this_thread.device, name, &kernel)));
    *function = as_pointer<hipFunction_t>(kernel);
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes,
                                                hipModule_t module, const char* name) {
  return call([&] {
    gantry_symbol_handle symbol{};
    HIP_TRY(explain_lookup(gantry_module_get_symbol(as_handle<gantry_module_handle>(module),
                                                    this_thread.device, name, &symbol)));
    return as_hip(gantry_symbol_get(symbol, address, bytes));
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks_x,
                                                   unsigned blocks_y, unsigned blocks_z,
                                                   unsigned threads_x, unsigned threads_y,
                                                   unsigned threads_z, unsigned shared_bytes,
                                                   hipStream_t given, void** arguments,
                                                   void** extra) {
  return call([&] {
    const auto kernel = as_handle<gantry_kernel_handle>(function);
    const Shape shape = {
        {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes};
    Stream stream{};
    HIP_TRY(require(arguments == nullptr || extra == nullptr));
    HIP_TRY(find_stream(given, stream));
    if (extra != nullptr) {
      return launch_packed(kernel, extra, shape, stream.handle);
    }
    const gantry_parameter* parameters = nullptr;
    size_t count = 0;
    const gantry_error_code listed = gantry_kernel_get_parameters(kernel, &parameters, &count);
    HIP_TRY(listed == GANTRY_ERROR_UNSUPPORTED && arguments == nullptr ? GANTRY_SUCCESS : listed);
    return launch(kernel, {parameters, count}, arguments, shape, stream.handle);
  });
}

GANTRY_HIP_EXPORT hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                                                 hipFunction_t function) {
  return call([&] {
    hipFuncAttributes all{};
    HIP_TRY(require(value != nullptr));
    HIP_TRY(describe_kernel(as_handle<gantry_kernel_handle>(function), all));
    const std::pair<hipFunction_attribute, size_t> figures[] = {
        {HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, all.maxThreadsPerBlock},
        {HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, all.sharedSizeBytes},
        {HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, all.localSizeBytes},
        {HIP_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs},
        {HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, all.maxDynamicSharedSizeBytes}};
    for (const auto& [name, figure] : figures) {
      if (name == attribute) {
        *value = static_cast<int>(figure);
        return hipSuccess;
      }
    }
    return hipErrorInvalidValue;
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int* blocks, hipFunction_t function, int threads, size_t shared_bytes) {
  return call([&] {
    return count_active_blocks(as_handle<gantry_kernel_handle>(function), threads, shared_bytes,
                               blocks);
  });
}

GANTRY_HIP_EXPORT hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* blocks, int* threads,
                                                                     hipFunction_t function,
                                                                     size_t shared_bytes,
                                                                     int most_threads) {
  return call([&] {
    return choose_block_size(as_handle<gantry_kernel_handle>(function), shared_bytes, most_threads,
                             blocks, threads);
  });
}

}  // namespace gantry::hip
