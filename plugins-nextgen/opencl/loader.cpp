#include "plugins-nextgen/opencl/loader.h"

#include <algorithm>

#include "support/system/shared_library.h"

namespace gantry::opencl {
namespace {

struct KnownCode {
  cl_int theirs;
  const char* name;
  gantry_error_code ours;
};

// The loader has no function that names a code.
#define CODE(name, ours) {CL_##name, "CL_" #name, GANTRY_ERROR_##ours}
constexpr KnownCode kKnownCodes[] = {
    CODE(BUILD_PROGRAM_FAILURE, INVALID_IMAGE),
    CODE(COMPILER_NOT_AVAILABLE, UNSUPPORTED),
    CODE(DEVICE_NOT_AVAILABLE, FAILED),
    CODE(DEVICE_NOT_FOUND, UNAVAILABLE),
    CODE(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, FAILED),
    CODE(INVALID_ARG_INDEX, INVALID_ARGUMENT),
    CODE(INVALID_ARG_SIZE, INVALID_ARGUMENT),
    CODE(INVALID_ARG_VALUE, INVALID_ARGUMENT),
    CODE(INVALID_BINARY, INVALID_IMAGE),
    CODE(INVALID_BUFFER_SIZE, OUT_OF_MEMORY),
    CODE(INVALID_BUILD_OPTIONS, INVALID_ARGUMENT),
    CODE(INVALID_COMMAND_QUEUE, INVALID_ARGUMENT),
    CODE(INVALID_CONTEXT, INVALID_ARGUMENT),
    CODE(INVALID_DEVICE, INVALID_ARGUMENT),
    CODE(INVALID_EVENT, INVALID_ARGUMENT),
    CODE(INVALID_EVENT_WAIT_LIST, INVALID_ARGUMENT),
    CODE(INVALID_GLOBAL_WORK_SIZE, INVALID_ARGUMENT),
    CODE(INVALID_KERNEL_ARGS, INVALID_ARGUMENT),
    CODE(INVALID_KERNEL_NAME, INVALID_IMAGE),
    CODE(INVALID_MEM_OBJECT, INVALID_ARGUMENT),
    CODE(INVALID_OPERATION, FAILED),
    CODE(INVALID_PROGRAM_EXECUTABLE, INVALID_IMAGE),
    CODE(INVALID_VALUE, INVALID_ARGUMENT),
    CODE(INVALID_WORK_GROUP_SIZE, INVALID_ARGUMENT),
    CODE(INVALID_WORK_ITEM_SIZE, INVALID_ARGUMENT),
    CODE(MEM_COPY_OVERLAP, INVALID_ARGUMENT),
    CODE(MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY),
    CODE(OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
    CODE(OUT_OF_RESOURCES, OUT_OF_MEMORY),
    CODE(PLATFORM_NOT_FOUND_KHR, UNAVAILABLE),
    CODE(PROFILING_INFO_NOT_AVAILABLE, UNSUPPORTED),
};
#undef CODE

}  // namespace

constinit Loader cl{};

Status open_loader() {
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open("libOpenCL.so.1"));
#define REQUIRED(name) GANTRY_TRY(library.bind(#name, cl.name));
#include "plugins-nextgen/opencl/loader.def"
#undef REQUIRED
  library.bind_optional("clCreateBufferWithProperties", cl.clCreateBufferWithProperties);
  return {};
}

#define FIND(name)                       \
  name(reinterpret_cast<decltype(name)>( \
      cl.clGetExtensionFunctionAddressForPlatform(platform, #name)))
Extensions::Extensions(cl_platform_id platform)
    : FIND(clDeviceMemAllocINTEL),
      FIND(clHostMemAllocINTEL),
      FIND(clSharedMemAllocINTEL),
      FIND(clMemFreeINTEL),
      FIND(clGetMemAllocInfoINTEL),
      FIND(clEnqueueMemcpyINTEL),
      FIND(clEnqueueMemFillINTEL),
      FIND(clSetKernelArgMemPointerINTEL),
      FIND(clSetKernelArgDevicePointerEXT),
      FIND(clGetDeviceGlobalVariablePointerINTEL) {}
#undef FIND

Status describe_failure(cl_int code, const char* call) {
  const auto* known = std::ranges::find(kKnownCodes, code, &KnownCode::theirs);
  if (known == std::end(kKnownCodes)) {
    return error(GANTRY_ERROR_FAILED, "{}: error {}", call, code);
  }
  return error(known->ours, "{}: {}", call, known->name);
}

}  // namespace gantry::opencl
