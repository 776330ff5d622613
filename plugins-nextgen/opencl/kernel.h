// A kernel of a program that the driver has built, and its launch. Any thread may call anything
// here.
#pragma once

#include "plugins-nextgen/opencl/queue.h"
#include "support/images/spirv/outline.h"

struct gantry_kernel {
  const std::string name;
  const gantry::opencl::Owned<cl_kernel> handle;
  const gantry::spirv::Outline::Function& function;
  gantry_kernel_attributes attributes;

  // Arguments, and the memory that it may reach, are state of the handle. So this is held from the
  // first setter to the submission.
  std::mutex mutex;
  uint64_t listed_version = 0;  // of the allocations, when the driver was last given them
};

namespace gantry::opencl {

// `function` must outlive the kernel.
Result<std::unique_ptr<gantry_kernel>> make_kernel(const gantry_device& device, cl_program program,
                                                   const std::string& name,
                                                   const spirv::Outline::Function& function);

// The table's slot of the same name.
Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket);

}  // namespace gantry::opencl
