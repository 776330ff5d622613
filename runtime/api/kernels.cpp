// gantry.h: kernels.
#include "runtime/api/call.h"
#include "runtime/objects/user_launch.h"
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

Status check_argument(size_t index, const gantry_argument& argument) {
  if (argument.value == nullptr) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "argument {} is null; give the address of the value, even of a pointer", index);
  }
  if (argument.bytes == 0 || argument.bytes > kMostArgumentBytes) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "argument {} has {} bytes, and may have 1 to {}",
                 index, argument.bytes, kMostArgumentBytes);
  }
  return {};
}

Result<std::span<const gantry_argument>> checked(const gantry_argument* given, size_t count) {
  if (count > kMostArguments) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "there are {} arguments, and the limit is {}",
                 count, kMostArguments);
  }
  GANTRY_TRY(count > 0 ? require(given, "arguments") : Status());
  for (size_t index = 0; index < count; ++index) {
    GANTRY_TRY(check_argument(index, given[index]));
  }
  return std::span(given, count);
}

Result<std::shared_ptr<UserStream>> find_stream_for(const UserKernel& user,
                                                    gantry_stream_handle handle) {
  GANTRY_ASSIGN(auto stream, find_handle<UserStream>(handle.id));
  if (&stream->device() != &user.device) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the stream is on device {}",
                 stream->device().handle().number());
  }
  return stream;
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

GANTRY_EXPORT gantry_error_code gantry_kernel_get_parameters(gantry_kernel_handle kernel,
                                                             const gantry_parameter** parameters,
                                                             size_t* count) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(parameters, "parameters"));
    GANTRY_TRY(require(count, "count"));
    return with_kernel(kernel, [&](const UserKernel& user) -> Status {
      if (!user.parameters) {
        return {GANTRY_ERROR_UNSUPPORTED,
                "its image does not list its parameters; compile it with this Gantry"};
      }
      *parameters = user.parameters->data();
      *count = user.parameters->size();
      return {};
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
      GANTRY_ASSIGN(const auto given, checked(arguments, argument_count));
      if (stream == nullptr) {
        return launch_and_wait(user, shape, given);
      }
      GANTRY_ASSIGN(const auto found, find_stream_for(user, *stream));
      return launch_on(found, user, shape, given);
    });
  });
}

}  // namespace gantry
