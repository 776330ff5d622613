#include "plugins-nextgen/opencl/module.h"

#include <algorithm>

#include "plugins-nextgen/opencl/process.h"
#include "plugins-nextgen/opencl/workarounds.h"
#include "support/log.h"
#include "support/plugin/spirv.h"
#include "support/text.h"

namespace gantry::opencl {
namespace {

using spirv::Outline;
using spirv::Program;

Result<Owned<cl_program>> program_from_spirv(const gantry_module& module, Bytes code) {
  GANTRY_ASSIGN(const std::vector<uint32_t> words, rewrite(code, module.outline, module.changes));
  return CL_CREATE(clCreateProgramWithIL, module.device.native_context(), words.data(),
                   std::span(words).size_bytes());
}

Result<Owned<cl_program>> program_from_binary(const gantry_device& device, Bytes binary) {
  const size_t bytes = binary.size();
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  return CL_CREATE(clCreateProgramWithBinary, device.native_context(), 1, &device.hardware.handle,
                   &bytes, &start, nullptr);
}

// PoCL sets the variables up as the first kernel starts, and lets a second overtake that. So this
// runs before any other can, even if there is nothing to list.
Result<std::vector<uint64_t>> list_variables(const gantry_module& module) {
  std::vector<uint64_t> addresses(module.outline.variables.size() + 1);
  const size_t bytes = std::span(addresses).size_bytes();
  GANTRY_ASSIGN(const Owned<cl_command_queue> queue, make_command_queue(module.device));
  GANTRY_ASSIGN(const Owned<cl_kernel> kernel,
                CL_CREATE(clCreateKernel, module.program.get(), kListVariables));
  GANTRY_ASSIGN(const Owned<cl_mem> list, CL_CREATE(clCreateBuffer, module.device.native_context(),
                                                    CL_MEM_WRITE_ONLY, bytes, nullptr));
  cl_mem argument = list.get();
  const size_t one = 1;
  GANTRY_TRY(
      CL_CALL(clSetKernelArg, kernel.get(), 0, sizeof(void*), static_cast<void*>(&argument)));
  GANTRY_TRY(CL_CALL(clEnqueueNDRangeKernel, queue.get(), kernel.get(), 1, nullptr, &one, &one, 0,
                     nullptr, nullptr));
  GANTRY_TRY(CL_CALL(clEnqueueReadBuffer, queue.get(), list.get(), CL_TRUE, 0, bytes,
                     addresses.data(), 0, nullptr, nullptr));
  return addresses;
}

// `binary` is what the driver has made of the image before, or is empty.
Status build(gantry_device& device, Bytes image, Bytes binary, gantry_module** built) {
  GANTRY_TRY(check_may_run_kernels(device.hardware));
  GANTRY_ASSIGN(Program program, Program::read(image));
  if (program.is_native) {
    return {GANTRY_ERROR_INVALID_IMAGE, "the image holds only a binary for Level Zero"};
  }
  GANTRY_ASSIGN(Outline outline, Outline::read(program.code));
  GANTRY_TRY(check_variables(device.hardware, outline));
  Changes changes = changes_for(device.hardware, outline);
  std::unique_ptr<gantry_module> module(
      new gantry_module{device, std::move(outline), std::move(changes)});
  module->was_compiled = binary.empty();
  program.is_native = !binary.empty();

  Result<Owned<cl_program>> made = binary.empty() ? program_from_spirv(*module, program.code)
                                                  : program_from_binary(device, binary);
  const Hardware& hardware = device.hardware;
  Status outcome = made.status().clone();
  std::string build_log;
  if (made.ok()) {
    module->program = std::move(*made);
    outcome = CL_CALL(clBuildProgram, module->program.get(), 1, &hardware.handle,
                      device.build_flags.c_str(), nullptr, nullptr);
  }
  // These drivers have something to say of every build.
  if (module->program != nullptr && (!outcome.ok() || log_enabled(GANTRY_LOG_DEBUG))) {
    build_log = ask_text(cl.clGetProgramBuildInfo, module->program.get(), hardware.handle,
                         CL_PROGRAM_BUILD_LOG);
  }
  GANTRY_TRY(
      spirv::report_build(outcome, program, hardware.support, device.build_flags, build_log));
  if (module->changes.lists_variables) {
    GANTRY_ASSIGN(module->addresses, list_variables(*module));
  }
  *built = module.release();
  return {};
}

}  // namespace

uint32_t image_match(uint32_t index, const void* image, size_t bytes) {
  const Result<Program> program = Program::read(as_bytes(image, bytes));
  return program.ok() && !program->is_native
             ? spirv::match_score(*program, hardware_at(index).support)
             : 0;
}

Status module_load(gantry_device* device, const void* image, size_t bytes, gantry_module** module) {
  return module_load_binary(device, image, bytes, nullptr, 0, module);
}

Status module_load_binary(gantry_device* device, const void* image, size_t image_bytes,
                          const void* binary, size_t binary_bytes, gantry_module** module) {
  return with_compiler(device->hardware, [&] {
    return build(*device, as_bytes(image, image_bytes), as_bytes(binary, binary_bytes), module);
  });
}

// The driver answers for every device of the context at once.
Status module_binary(gantry_module* module, void* binary, size_t* bytes) {
  cl_program program = module->program.get();
  if (!module->was_compiled) {
    return {GANTRY_ERROR_UNSUPPORTED, "the module was loaded from a binary"};
  }
  const auto devices = ask_list<cl_device_id>(cl.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  const auto sizes = ask_list<size_t>(cl.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const size_t ours = std::ranges::find(devices, module->device.hardware.handle) - devices.begin();
  if (ours >= sizes.size() || sizes[ours] == 0) {
    return {GANTRY_ERROR_UNSUPPORTED, "the driver gives no binary"};
  }
  *bytes = sizes[ours];
  if (binary == nullptr) {
    return {};
  }
  std::vector<void*> places(sizes.size());
  places[ours] = binary;
  return CL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, std::span(places).size_bytes(),
                 static_cast<void*>(places.data()), nullptr);
}

Status module_global(gantry_module* module, const char* name, void** address, size_t* bytes) {
  const std::vector<Outline::Variable>& variables = module->outline.variables;
  const auto found = std::ranges::find(variables, name, &Outline::Variable::name);
  if (found == variables.end()) {
    return error(GANTRY_ERROR_NOT_FOUND, "the module has no variable {}", in_quotes(name));
  }
  *bytes = found->bytes;
  const gantry_device& device = module->device;
  if (!module->changes.lists_variables) {
    return CL_CALL_IN(device.extensions(), clGetDeviceGlobalVariablePointerINTEL,
                      device.hardware.handle, module->program.get(), name, nullptr, address)
        .within(name);
  }
  *address = as_pointer(module->addresses[found - variables.begin()]);
  return {};
}

Status kernel_get(gantry_module* module, const char* name, gantry_kernel** kernel,
                  gantry_kernel_attributes* attributes) {
  const auto entry = module->outline.kernels.find(name);
  if (entry == module->outline.kernels.end()) {
    return error(GANTRY_ERROR_NOT_FOUND, "the module has no kernel {}", in_quotes(name));
  }
  std::scoped_lock lock(module->mutex);
  std::unique_ptr<gantry_kernel>& kept = module->kernels[name];
  if (kept == nullptr) {
    GANTRY_TRY(check_whole(module->outline, module->changes, entry->second).within(name));
    const uint32_t threads =
        threads_that_fit(module->device.hardware, module->outline, entry->second);
    if (threads == 0) {
      return error(GANTRY_ERROR_UNSUPPORTED, "{}: its locals do not fit on the driver's stack",
                   name);
    }
    GANTRY_ASSIGN(kept, make_kernel(module->device, module->program.get(), name,
                                    module->outline.functions.at(entry->second)));
    kept->attributes.max_threads_per_block =
        std::min(kept->attributes.max_threads_per_block, threads);
  }
  *kernel = kept.get();
  *attributes = kept->attributes;
  return {};
}

}  // namespace gantry::opencl
