// The machine's OpenCL drivers, and what each of their devices says of itself.
//
// All of it is gathered by find_hardware, and from then on any thread may use it.
#pragma once

#include <mutex>
#include <optional>

#include "plugins-nextgen/opencl/allocations.h"
#include "plugins-nextgen/opencl/delayed_frees.h"
#include "support/images/spirv/program.h"

namespace gantry::opencl {

// A context, and the memory in it that the host and all of its devices share.
struct Context {
  const Owned<cl_context> handle;
  Allocations shared_memory;
  // A launch shares this, so that nothing is freed between its listing and its submission.
  std::shared_mutex freeing;
  DelayedFrees delayed_frees;
};

// OpenCL's platform.
class Driver {
 public:
  explicit Driver(cl_platform_id platform) : handle(platform), extensions(platform) {}

  // One for all of `devices`, so that each can reach the host memory of the others. It is made by
  // the first call.
  Result<std::shared_ptr<Context>> context();

  cl_platform_id handle;
  const Extensions extensions;
  std::vector<cl_device_id> devices;  // those that we offer

 private:
  std::mutex mutex_;
  std::shared_ptr<Context> context_;
};

struct Hardware {
  // The drivers whose ways we have to know.
  enum Kind { kOther, kIntelCpu, kIntelGpu, kPocl };

  template <class Value>
  Value number(cl_device_info question) const {
    return ask<Value>(cl.clGetDeviceInfo, handle, question);
  }
  std::string text(cl_device_info question) const {
    return ask_text(cl.clGetDeviceInfo, handle, question);
  }
  bool has(std::string_view extension) const;
  bool uses(Strategy strategy) const {
    return device_memory == strategy || host_memory == strategy;
  }
  bool has_only_host_memory() const { return reaches_host && type == GANTRY_DEVICE_CPU; }
  // The question about the kind of USM that serves as shared memory. That must serve every device,
  // and where the driver's shared memory cannot, its host memory does.
  cl_device_info shared_usm() const;

  std::shared_ptr<Driver> driver;
  cl_device_id handle;
  std::string extensions;
  gantry_device_type type;
  Kind kind;
  spirv::Support support;
  Strategy device_memory;
  Strategy host_memory;  // never kBuffers
  bool reaches_host;     // at any address
  uint32_t max_group_size;
  uint64_t shared_bytes;
};

struct Survey {
  std::vector<Hardware> offered;      // CPUs come last
  std::vector<std::string> left_out;  // each with its reason
};

// GANTRY_ERROR_UNAVAILABLE means that the loader found no driver.
Result<Survey> find_hardware(std::optional<Strategy> wanted);

}  // namespace gantry::opencl
