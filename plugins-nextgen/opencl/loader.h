// The ICD loader, opened at run time, and the idioms of OpenCL's calls. `cl` is written only by
// open_loader, which no other call overlaps.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <vector>

#include "support/status.h"

namespace gantry::opencl {

struct Loader {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`.
#define REQUIRED(name) decltype(::name)* name;
#include "plugins-nextgen/opencl/loader.def"
#undef REQUIRED
  // Null in a loader older than OpenCL 3.0.
  decltype(::clCreateBufferWithProperties)* clCreateBufferWithProperties;
};

extern Loader cl;

// GANTRY_ERROR_UNAVAILABLE means that there is no such library.
Status open_loader();

// Of cl_ext_buffer_device_address, which is newer than the oldest headers that we build with.
constexpr cl_mem_properties kWithDeviceAddress = 0x5000;
constexpr cl_mem_info kDeviceAddresses = 0x5001;
constexpr cl_kernel_exec_info kReachedDeviceAddresses = 0x5002;

// One driver's functions beyond the core. Each is null if the driver lacks it.
struct Extensions {
  explicit Extensions(cl_platform_id platform);

  clDeviceMemAllocINTEL_fn clDeviceMemAllocINTEL;
  clHostMemAllocINTEL_fn clHostMemAllocINTEL;
  clSharedMemAllocINTEL_fn clSharedMemAllocINTEL;
  clMemFreeINTEL_fn clMemFreeINTEL;
  clGetMemAllocInfoINTEL_fn clGetMemAllocInfoINTEL;
  clEnqueueMemcpyINTEL_fn clEnqueueMemcpyINTEL;
  clEnqueueMemFillINTEL_fn clEnqueueMemFillINTEL;
  clSetKernelArgMemPointerINTEL_fn clSetKernelArgMemPointerINTEL;
  cl_int (*clSetKernelArgDevicePointerEXT)(cl_kernel, cl_uint index, cl_ulong address);
  cl_int (*clGetDeviceGlobalVariablePointerINTEL)(cl_device_id, cl_program, const char* name,
                                                  size_t* bytes, void** address);
};

Status describe_failure(cl_int code, const char* call);

inline Status check(cl_int code, const char* call) {
  return code == CL_SUCCESS ? Status() : describe_failure(code, call);
}

struct Release {
  void operator()(cl_command_queue queue) const { cl.clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { cl.clReleaseContext(context); }
  void operator()(cl_event event) const { cl.clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { cl.clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { cl.clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { cl.clReleaseProgram(program); }
};

// Holds one of an object's references.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// `make(&code)` gives a new object.
template <class Make>
auto create(const char* call, Make make) -> Result<Owned<decltype(make(nullptr))>> {
  cl_int code = CL_SUCCESS;
  Owned<decltype(make(nullptr))> made(make(&code));
  GANTRY_TRY(check(code, call));
  return made;
}

// Asks one of the clGet...Info functions. Zero means that the driver does not know the question,
// which is how one says that it lacks a later version's feature or an extension's.
template <class Value, class Get, class... Question>
Value ask(Get get, Question... question) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer to a structure.
  return get(question..., sizeof(Value), static_cast<void*>(&value), nullptr) == CL_SUCCESS
             ? value
             : Value{};
}

// The same for a list, which is then empty.
template <class Item, class Get, class... Question>
std::vector<Item> ask_list(Get get, Question... question) {
  size_t bytes = 0;
  get(question..., 0, nullptr, &bytes);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): as above.
  std::vector<Item> items(bytes / sizeof(Item));
  if (items.empty() ||
      get(question..., bytes, static_cast<void*>(items.data()), nullptr) != CL_SUCCESS) {
    return {};
  }
  return items;
}

template <class Get, class... Question>
std::string ask_text(Get get, Question... question) {
  std::vector<char> text = ask_list<char>(get, question...);
  text.push_back('\0');
  return text.data();
}

}  // namespace gantry::opencl

// Calls a function of the loader, or of a driver's Extensions, and gives a Status that names it.
#define CL_CALL_IN(functions, name, ...) \
  ::gantry::opencl::check((functions).name(__VA_ARGS__), #name)
#define CL_CALL(name, ...) CL_CALL_IN(::gantry::opencl::cl, name, __VA_ARGS__)

// Calls one whose last parameter takes its code, and gives a Result that owns what it made.
#define CL_CREATE(name, ...) \
  ::gantry::opencl::create(  \
      #name, [&](cl_int* its_code) { return ::gantry::opencl::cl.name(__VA_ARGS__, its_code); })
