#include "runtime/objects/user_launch.h"

#include <absl/container/fixed_array.h>

#include "runtime/observers/launch_kernel.h"

namespace gantry {
namespace {

using Arguments = std::span<const gantry_argument>;

// A launch that waits in a backlog could be refused only when it is too late to tell its caller.
Status check_against_parameters(const UserKernel& user, Arguments arguments) {
  if (!user.parameters) {
    return {};
  }
  const std::vector<gantry_parameter>& parameters = *user.parameters;
  const bool is_packed = arguments.size() == 1 && parameters.size() > 1 &&
                         arguments[0].bytes >= parameters.back().offset + parameters.back().bytes;
  if (is_packed) {
    return {};
  }
  if (arguments.size() != parameters.size()) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel takes {} arguments, but was given {}",
                 parameters.size(), arguments.size());
  }
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].bytes != parameters[index].bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "argument {} has {} bytes, but the kernel takes {}", index,
                   arguments[index].bytes, parameters[index].bytes);
    }
  }
  return {};
}

// Zero if the launch itself takes all the arguments.
Result<size_t> indirect_bytes(const UserKernel& user, Arguments arguments) {
  size_t all_bytes = 0;
  for (const auto& [kernel, index, bytes] : user.indirect_parameters) {
    if (index >= arguments.size() || arguments[index].bytes != bytes) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "argument {} must be a structure of {} bytes",
                   index, bytes);
    }
    all_bytes += align_up(bytes, compiler::IndirectParameter::kAlignment);
  }
  return all_bytes;
}

// A launch as the plugin takes it. A usual one allocates nothing.
class PreparedLaunch {
 public:
  PreparedLaunch(const UserKernel& user, const LaunchShape& shape, Arguments arguments)
      : user_(user), shape_(shape), values_(arguments.size()), sizes_(arguments.size()) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      values_[index] = const_cast<void*>(arguments[index].value);
      sizes_[index] = arguments[index].bytes;
    }
  }

  // `staged_bytes` is what indirect_bytes gave.
  Status begin(size_t staged_bytes) {
    GANTRY_TRY(staged_bytes != 0 ? stage(staged_bytes) : Status());
    if (Observer::exists()) [[unlikely]] {
      work.activity =
          Activity::begin({std::nullopt, "gantry_kernel_launch", &user_.device.handle()});
    }
    return {};
  }

  Status submit(Queue& queue, uint32_t work_flags, WorkTimer& timer) const {
    GANTRY_TRY(work.staged != nullptr ? work.staged->upload(queue) : Status());
    return launch_kernel({user_.kernel, shape_, values_, sizes_}, queue, work_flags,
                         work.activity.get(), timer);
  }

  WorkInFlight work;

 private:
  // Copies the indirect arguments, and puts the addresses of the copies in their places.
  Status stage(size_t all_bytes) {
    constexpr uint64_t kAlignment = compiler::IndirectParameter::kAlignment;
    GANTRY_ASSIGN(work.staged, StagedArguments::allocate(user_.device, all_bytes, kAlignment));
    addresses_.resize(values_.size());
    size_t offset = 0;
    for (const auto& [kernel, index, bytes] : user_.indirect_parameters) {
      addresses_[index] = work.staged->put(offset, as_bytes(values_[index], bytes));
      offset += align_up(bytes, kAlignment);
    }
    for (const compiler::IndirectParameter& parameter : user_.indirect_parameters) {
      values_[parameter.index] = &addresses_[parameter.index];
      sizes_[parameter.index] = sizeof(uintptr_t);
    }
    return {};
  }

  const UserKernel& user_;
  const LaunchShape& shape_;
  absl::FixedArray<void*> values_;
  absl::FixedArray<uint32_t> sizes_;
  std::vector<uintptr_t> addresses_;  // of the copies of indirect arguments
};

Status submit_on(UserStream& stream, const UserKernel& user, const LaunchShape& shape,
                 Arguments arguments, size_t staged_bytes) {
  GANTRY_TRY(staged_bytes != 0 ? stream.make_room(staged_bytes) : Status());
  PreparedLaunch launch(user, shape, arguments);
  GANTRY_TRY(launch.begin(staged_bytes));
  return stream.submit(launch.work, [&](Queue& queue, WorkTimer& timer) {
    return launch.submit(queue, staged_bytes != 0 ? GANTRY_WORK_HOST_WAITS : 0, timer);
  });
}

}  // namespace

Status launch_and_wait(const UserKernel& user, const LaunchShape& shape, Arguments arguments) {
  GANTRY_ASSIGN(const size_t staged_bytes, indirect_bytes(user, arguments));
  PreparedLaunch launch(user, shape, arguments);
  GANTRY_TRY(launch.begin(staged_bytes));
  GANTRY_ASSIGN(const StreamLease stream, user.device.borrow_stream());
  Status submitted = launch.submit(*stream->queue, GANTRY_WORK_HOST_WAITS, stream->timer);
  GANTRY_TRY(stream->queue->drain());
  if (launch.work.activity != nullptr) {
    launch.work.activity->end();
  }
  return submitted;
}

Status launch_on(const std::shared_ptr<UserStream>& stream, const UserKernel& user,
                 const LaunchShape& shape, Arguments arguments) {
  GANTRY_ASSIGN(const size_t staged_bytes, indirect_bytes(user, arguments));
  GANTRY_TRY(check_against_parameters(user, arguments));
  auto at_once = [&] { return submit_on(*stream, user, shape, arguments, staged_bytes); };
  auto for_later = [&] {
    std::vector<std::string> saved;
    for (const auto [value, bytes] : arguments) {
      saved.emplace_back(static_cast<const char*>(value), bytes);
    }
    return [&on = *stream, user, shape, saved = std::move(saved), staged_bytes] {
      std::vector<gantry_argument> copies(saved.size());
      std::ranges::transform(saved, copies.begin(), [](const std::string& value) {
        return gantry_argument{value.data(), value.size()};
      });
      return submit_on(on, user, shape, copies, staged_bytes);
    };
  };
  GANTRY_TRY(stream->add(at_once, for_later));
  user.module->note_launch(stream);
  return {};
}

}  // namespace gantry
