#include "runtime/objects/device_streams.h"

namespace gantry {

using Kind = UserStream::Kind;

void DeviceStreams::add(const std::shared_ptr<UserStream>& stream) {
  std::scoped_lock lock(mutex_);
  streams_.emplace_back(stream->kind(), stream);
  has_ordered_ = has_ordered_ || stream->kind() == Kind::kOrdered;
}

void DeviceStreams::forget_destroyed() {
  std::scoped_lock lock(mutex_);
  std::erase_if(streams_, [](const auto& each) { return each.second.expired(); });
  has_ordered_ =
      std::ranges::any_of(streams_, [](const auto& each) { return each.first == Kind::kOrdered; });
}

Result<uint64_t> DeviceStreams::default_handle(std::optional<void*> native) {
  std::scoped_lock lock(making_default_);
  if (default_handle_ != 0 && native) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT, "the default stream has been used already");
  }
  if (default_handle_ == 0) {
    GANTRY_ASSIGN(auto stream, UserStream::create(device_, Kind::kDefault, native));
    default_handle_ = add_handle(std::move(stream));
  }
  return default_handle_;
}

DeviceStreams::Streams DeviceStreams::list(std::optional<Kind> kind) {
  Streams found;
  std::scoped_lock lock(mutex_);
  for (const auto& [its_kind, weak] : streams_) {
    if (auto stream = its_kind == kind.value_or(its_kind) ? weak.lock() : nullptr) {
      found.push_back(std::move(stream));
    }
  }
  return found;
}

}  // namespace gantry
