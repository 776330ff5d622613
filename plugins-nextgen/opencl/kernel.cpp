#include "plugins-nextgen/opencl/kernel.h"

#include "plugins-nextgen/opencl/process.h"
#include "support/plugin/kernel_arguments.h"
#include "support/plugin/spirv.h"

namespace gantry::opencl {
namespace {

using Parameter = spirv::Outline::Parameter;

gantry_kernel_attributes attributes_of(const Hardware& device, cl_kernel kernel) {
  auto figure = [&](cl_kernel_work_group_info question) {
    return static_cast<uint32_t>(
        ask<cl_ulong>(cl.clGetKernelWorkGroupInfo, kernel, device.handle, question));
  };
  return {
      .max_threads_per_block =
          std::clamp(figure(CL_KERNEL_WORK_GROUP_SIZE), 1U, device.max_group_size),
      .warp_size = spirv::kWarpSize,
      .registers = GANTRY_UNKNOWN,
      .private_bytes = figure(CL_KERNEL_PRIVATE_MEM_SIZE),
      .static_shared_bytes = figure(CL_KERNEL_LOCAL_MEM_SIZE),
  };
}

// Our kernels take addresses as integers, and find others in memory, so the driver cannot tell what
// they use. For USM a flag for each kind of memory is enough.
Status allow_all_usm(cl_kernel kernel) {
  const cl_bool yes = CL_TRUE;
  for (const cl_kernel_exec_info kind : {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                         CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                         CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
    GANTRY_TRY(CL_CALL(clSetKernelExecInfo, kernel, kind, sizeof yes, &yes));
  }
  return {};
}

// The other strategies need a list.
Status list_allocations(const gantry_device& device, gantry_kernel& kernel) {
  const Allocations& shared = device.context->shared_memory;
  const uint64_t version = device.own_memory.version() + shared.version();
  if (version == kernel.listed_version) {
    return {};
  }
  for (const auto& [strategy, list] :
       {std::pair<Strategy, cl_kernel_exec_info>(Strategy::kSvm, CL_KERNEL_EXEC_INFO_SVM_PTRS),
        std::pair(Strategy::kBuffers, kReachedDeviceAddresses)}) {
    std::vector<void*> addresses;
    device.own_memory.list(strategy, addresses);
    shared.list(strategy, addresses);
    if (!device.hardware.uses(strategy)) {
      continue;
    }
    Status listed =
        CL_CALL(clSetKernelExecInfo, kernel.handle.get(), list, std::span(addresses).size_bytes(),
                static_cast<void*>(addresses.data()));
    // An empty list clears the last one, but older drivers do not take it.
    GANTRY_TRY(addresses.empty() ? Status() : std::move(listed));
  }
  kernel.listed_version = version;
  return {};
}

Status set_pointer(const gantry_device& device, cl_kernel kernel, cl_uint index, Bytes value) {
  const void* address = read_at<void*>(value, 0).value_or(nullptr);
  const std::optional<Allocation> allocation = device.find_allocation(address);
  switch (allocation ? allocation->strategy : device.hardware.host_memory) {
    case Strategy::kUsm:
      return CL_CALL_IN(device.extensions(), clSetKernelArgMemPointerINTEL, kernel, index, address);
    case Strategy::kSvm:
      return CL_CALL(clSetKernelArgSVMPointer, kernel, index, address);
    case Strategy::kBuffers:
      return CL_CALL_IN(device.extensions(), clSetKernelArgDevicePointerEXT, kernel, index,
                        as_address(address));
  }
  return {};
}

Status set_arguments(const gantry_device& device, const gantry_launch& launch) {
  const spirv::Outline::Function& function = launch.kernel->function;
  cl_kernel kernel = launch.kernel->handle.get();
  // PoCL does not check the size of a structure.
  GANTRY_TRY(check_each_argument(
      launch, std::span(function.parameters)
                  .first(function.parameters.size() - (function.takes_shared_memory() ? 1 : 0))));
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const Bytes value = as_bytes(launch.argument_values[index], launch.argument_sizes[index]);
    GANTRY_TRY(function.parameters[index].kind == Parameter::kPointer
                   ? set_pointer(device, kernel, index, value)
                   : CL_CALL(clSetKernelArg, kernel, index, value.size(), value.data()));
  }
  if (!function.takes_shared_memory()) {
    return {};
  }
  return CL_CALL(clSetKernelArg, kernel, launch.argument_count,
                 std::max(launch.dynamic_shared_bytes, 1U), nullptr);
}

}  // namespace

Result<std::unique_ptr<gantry_kernel>> make_kernel(const gantry_device& device, cl_program program,
                                                   const std::string& name,
                                                   const spirv::Outline::Function& function) {
  GANTRY_ASSIGN(Owned<cl_kernel> handle, CL_CREATE(clCreateKernel, program, name.c_str()));
  GANTRY_TRY(device.hardware.uses(Strategy::kUsm) ? allow_all_usm(handle.get()) : Status());
  const gantry_kernel_attributes attributes = attributes_of(device.hardware, handle.get());
  return std::unique_ptr<gantry_kernel>(
      new gantry_kernel{name, std::move(handle), function, attributes});
}

Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t /*flags*/,
              gantry_ticket* ticket) {
  const gantry_device& device = queue->device();
  gantry_kernel& kernel = *launch->kernel;
  GANTRY_TRY(check_may_run_kernels(device.hardware));
  GANTRY_TRY(spirv::check_shared_memory(*launch, kernel.name, kernel.attributes,
                                        device.hardware.shared_bytes));
  size_t in_group[3];
  size_t in_all[3];
  for (size_t axis = 0; axis < 3; ++axis) {
    in_group[axis] = launch->threads[axis];
    in_all[axis] = in_group[axis] * launch->blocks[axis];
  }
  std::scoped_lock lock(kernel.mutex);
  const std::shared_lock nothing_is_freed(device.context->freeing);
  GANTRY_TRY(set_arguments(device, *launch));
  GANTRY_TRY(list_allocations(device, kernel));
  GANTRY_TRY(queue->submit(ticket, [&](cl_command_queue native, cl_event* event) {
    return CL_CALL(clEnqueueNDRangeKernel, native, kernel.handle.get(), 3, nullptr, in_all,
                   in_group, 0, nullptr, event);
  }));
  device.context->delayed_frees.note_launch(queue, queue->last_event());
  return {};
}

}  // namespace gantry::opencl
