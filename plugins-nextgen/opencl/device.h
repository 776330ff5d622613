// An open OpenCL device. Any thread may call anything here, but no other call overlaps `init` or
// `shutdown`.
#pragma once

#include <functional>

#include "plugins-nextgen/opencl/hardware.h"

struct gantry_device {
  cl_context native_context() const { return context->handle.get(); }
  const gantry::opencl::Extensions& extensions() const { return hardware.driver->extensions; }
  gantry::opencl::Allocations& allocations(gantry_memory_kind kind) {
    return kind == GANTRY_MEMORY_DEVICE ? own_memory : context->shared_memory;
  }
  std::optional<gantry::opencl::Allocation> find_allocation(const void* address) const {
    const auto own = own_memory.find(address);
    return own ? own : context->shared_memory.find(address);
  }

  const gantry::opencl::Hardware& hardware;
  const std::shared_ptr<gantry::opencl::Context> context;
  const std::string build_flags;
  const std::string build_key;
  gantry::opencl::Allocations own_memory;

  std::mutex making_copier;
  std::shared_ptr<gantry_kernel> copier;  // made when it is first needed
};

namespace gantry::opencl {

// These three are valid between `init` and `shutdown`.
const Hardware& hardware_at(uint32_t index);
bool profiles_queues();
// A module is built through here, with no lock held, so that it cannot deadlock with a build in a
// library's constructor.
Status with_compiler(const Hardware& device, const std::function<Status()>& compile);

// The table's slots of the same names.
Status init(const gantry_services* services, uint32_t* device_count);
void shutdown();
const char* left_out(uint32_t number);
Status device_info(uint32_t index, gantry_device_info* info);
Status device_open(uint32_t index, int32_t number, gantry_device** device);
Status device_adopt(uint32_t index, int32_t number, void* context, gantry_device** device);

}  // namespace gantry::opencl
