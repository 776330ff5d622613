// gantry.h: kernels.
#include "libomptarget/c_api/call.h"
#include "libomptarget/c_api/user_module.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

// Beyond what any device takes, so that a wild count or size is refused before it is read.
constexpr size_t kMostArguments = 4096;
constexpr size_t kMostArgumentBytes = kMiB;

// Runs `use(kernel)`, and names the kernel in a failure.
template <class Use>
Status with_kernel(gantry_kernel_handle handle, Use use) {
  GANTRY_ASSIGN(auto found, find_handle<UserKernel>(handle.id));
  GANTRY_TRY(on_device(&found->target, found->target.device.handle().health()));
  GANTRY_ASSIGN(const UserModule::Use loaded, found->module->use());
  const Status status = use(*found);
  if (status.ok()) {
    return {};
  }
  return on_device(&found->target,
                   status.within("kernel " + in_quotes(demangle(found->kernel.name))));
}

uint32_t saturated(size_t number) {
  return static_cast<uint32_t>(std::min<size_t>(number, UINT32_MAX));
}

Result<LaunchShape> shape_of(const UserKernel& user, const gantry_grid& grid) {
  if (user.kernel.traits.environment.mode != KernelEnvironment::kBare) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "it is a target region, which only its construct runs");
  }
  if (grid.blocks[0] == 0 || grid.threads[0] == 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the grid is empty: {} blocks of {} threads",
                 grid.blocks[0], grid.threads[0]);
  }
  return exact_shape(user.target.device.handle().info(), user.kernel.traits,
                     {.teams = std::to_array(grid.blocks),
                      .threads = std::to_array(grid.threads),
                      .dynamic_shared_bytes = saturated(grid.dynamic_shared_bytes)});
}

struct Arguments {
  std::vector<void*> values;
  std::vector<uint32_t> sizes;
  std::vector<uintptr_t> addresses;  // of the copies of indirect ones
};

Result<Arguments> gather(const gantry_argument* given, size_t count) {
  if (count > kMostArguments) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "there are {} arguments, and the limit is {}",
                 count, kMostArguments);
  }
  GANTRY_TRY(count > 0 ? require(given, "arguments") : Status());
  Arguments arguments;
  for (size_t index = 0; index < count; ++index) {
    const auto [value, bytes] = given[index];
    if (value == nullptr) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "argument {} is null; give the address of the value, even of a pointer", index);
    }
    if (bytes == 0 || bytes > kMostArgumentBytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "argument {} has {} bytes, and may have 1 to {}",
                   index, bytes, kMostArgumentBytes);
    }
    arguments.values.push_back(const_cast<void*>(value));
    arguments.sizes.push_back(bytes);
  }
  return arguments;
}

// The stream's kernels never overlap, so one buffer serves them all.
Status copy_indirect_arguments(const UserKernel& user, Stream& stream, Arguments& arguments) {
  constexpr uint64_t kAlignment = compiler::IndirectParameter::kAlignment;
  size_t all_bytes = 0;
  for (const auto& [kernel, index, bytes] : user.indirect_parameters) {
    if (index >= arguments.sizes.size() || arguments.sizes[index] != bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "argument {} must be a structure of {} bytes",
                   index, bytes);
    }
    all_bytes += align_up(bytes, kAlignment);
  }
  GANTRY_ASSIGN(uintptr_t next, stream.launch_environment.argument_buffer(all_bytes));
  arguments.addresses.resize(arguments.values.size());
  for (const auto& [kernel, index, bytes] : user.indirect_parameters) {
    const Transfer::Item item = {as_address(arguments.values[index]), next, bytes};
    GANTRY_TRY(stream.stager.move(GANTRY_HOST_TO_DEVICE, {&item, 1}, next + bytes, 0));
    arguments.addresses[index] = std::exchange(next, next + align_up(bytes, kAlignment));
  }
  for (const compiler::IndirectParameter& parameter : user.indirect_parameters) {
    arguments.values[parameter.index] = &arguments.addresses[parameter.index];
    arguments.sizes[parameter.index] = sizeof(uintptr_t);
  }
  return {};
}

Status launch(const UserKernel& user, const LaunchShape& shape, Arguments& arguments,
              const gantry_stream_handle* handle) {
  Device& device = user.target.device;
  auto submit = [&](Stream& stream) {
    if (!user.indirect_parameters.empty()) {
      GANTRY_TRY(copy_indirect_arguments(user, stream, arguments));
    }
    return launch_kernel(device, stream, user.kernel, shape, arguments.values, arguments.sizes,
                         handle == nullptr ? GANTRY_WORK_HOST_WAITS : 0);
  };
  if (handle == nullptr) {
    return device.run(submit);
  }
  GANTRY_ASSIGN(auto stream, find_handle<UserStream>(handle->id));
  if (&stream->target() != &user.target) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the stream is on device {}",
                 stream->target().number());
  }
  GANTRY_ASSIGN(gantry_ticket ticket, stream->submit(submit));
  user.module->note_launch(stream, ticket);
  return {};
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_kernel_get_properties(gantry_kernel_handle kernel,
                                                             gantry_kernel_properties* properties) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(properties, "properties"));
    return with_kernel(kernel, [&](const UserKernel& user) {
      const KernelTraits& traits = user.kernel.traits;
      *properties = {
          .registers = traits.attributes.registers,
          .private_bytes = traits.attributes.private_bytes,
          .static_shared_bytes = traits.attributes.static_shared_bytes,
          .max_dynamic_shared_bytes =
              max_dynamic_shared_bytes(user.target.device.handle().info(), traits),
          .max_threads_per_block = traits.attributes.max_threads_per_block,
          .warp_size = traits.attributes.warp_size,
      };
      return Status();
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_kernel_get_occupancy(gantry_kernel_handle kernel,
                                                            uint32_t threads,
                                                            size_t dynamic_shared_bytes,
                                                            uint32_t* blocks) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(blocks, "blocks"));
    if (threads == 0) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "`threads` is zero"};
    }
    return with_kernel(kernel, [&](const UserKernel& user) -> Status {
      GANTRY_ASSIGN(*blocks, kernel_occupancy(user.target.device.handle(), user.kernel, threads,
                                              saturated(dynamic_shared_bytes)));
      return {};
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_kernel_launch(gantry_kernel_handle kernel,
                                                     const gantry_grid* grid,
                                                     const gantry_argument* arguments,
                                                     size_t argument_count,
                                                     const gantry_stream_handle* stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(grid, "grid"));
    return with_kernel(kernel, [&](const UserKernel& user) -> Status {
      GANTRY_ASSIGN(const LaunchShape shape, shape_of(user, *grid));
      GANTRY_ASSIGN(Arguments gathered, gather(arguments, argument_count));
      return launch(user, shape, gathered, stream);
    });
  });
}

}  // namespace gantry
