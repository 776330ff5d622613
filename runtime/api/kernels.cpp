// gantry.h: kernels.
#include "runtime/api/call.h"
#include "runtime/objects/user_module.h"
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
  GANTRY_TRY(on_device(&found->device, found->device.handle().health()));
  GANTRY_ASSIGN(const UserModule::Use loaded, found->module->use());
  const Status status = use(*found);
  if (status.ok()) {
    return {};
  }
  return on_device(&found->device,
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
  return exact_shape(user.device.handle().info(), user.kernel.traits,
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

// Zero if the launch itself takes all the arguments.
Result<size_t> indirect_bytes(const UserKernel& user, const Arguments& arguments) {
  size_t all_bytes = 0;
  for (const auto& [kernel, index, bytes] : user.indirect_parameters) {
    if (index >= arguments.sizes.size() || arguments.sizes[index] != bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "argument {} must be a structure of {} bytes",
                   index, bytes);
    }
    all_bytes += align_up(bytes, compiler::IndirectParameter::kAlignment);
  }
  return all_bytes;
}

// Copies the indirect arguments, and puts the addresses of the copies in their places.
Result<std::unique_ptr<StagedArguments>> stage(const UserKernel& user, size_t all_bytes,
                                               Arguments& arguments) {
  constexpr uint64_t kAlignment = compiler::IndirectParameter::kAlignment;
  GANTRY_ASSIGN(auto staged, StagedArguments::allocate(user.device, all_bytes, kAlignment));
  arguments.addresses.resize(arguments.values.size());
  size_t offset = 0;
  for (const auto& [kernel, index, bytes] : user.indirect_parameters) {
    arguments.addresses[index] = staged->put(offset, as_bytes(arguments.values[index], bytes));
    offset += align_up(bytes, kAlignment);
  }
  for (const compiler::IndirectParameter& parameter : user.indirect_parameters) {
    arguments.values[parameter.index] = &arguments.addresses[parameter.index];
    arguments.sizes[parameter.index] = sizeof(uintptr_t);
  }
  return staged;
}

Status launch_and_wait(Device& device, const Launch& launch, const UserLaunch& owned) {
  GANTRY_ASSIGN(const StreamLease stream, device.borrow_stream());
  Status submitted = owned.submit(launch, *stream->queue, GANTRY_WORK_HOST_WAITS, stream->timer);
  GANTRY_TRY(stream->queue->drain());
  if (owned.activity != nullptr) {
    owned.activity->end();
  }
  return submitted;
}

Status launch(const UserKernel& user, const LaunchShape& shape, Arguments& arguments,
              const gantry_stream_handle* handle) {
  Device& device = user.device;
  std::shared_ptr<UserStream> stream;
  if (handle != nullptr) {
    GANTRY_ASSIGN(stream, find_handle<UserStream>(handle->id));
    if (&stream->device() != &user.device) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "the stream is on device {}",
                   stream->device().handle().number());
    }
  }
  GANTRY_ASSIGN(const size_t staged_bytes, indirect_bytes(user, arguments));
  UserLaunch owned;
  if (staged_bytes != 0) {
    GANTRY_TRY(stream != nullptr ? stream->make_room(staged_bytes) : Status());
    GANTRY_ASSIGN(owned.staged, stage(user, staged_bytes, arguments));
  }
  if (Observer::exists()) [[unlikely]] {
    owned.activity = Activity::begin({std::nullopt, "gantry_kernel_launch", &device.handle()});
  }
  const Launch launch = {user.kernel, shape, arguments.values, arguments.sizes};
  if (stream == nullptr) {
    return launch_and_wait(device, launch, owned);
  }
  GANTRY_ASSIGN(const gantry_ticket ticket, stream->launch(launch, std::move(owned)));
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
          .max_dynamic_shared_bytes = max_dynamic_shared_bytes(user.device.handle().info(), traits),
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
      GANTRY_ASSIGN(*blocks, kernel_occupancy(user.device.handle(), user.kernel, threads,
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
