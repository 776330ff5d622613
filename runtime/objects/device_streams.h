// The program's streams on one device. Any thread may call anything here.
#pragma once

#include "plugins-nextgen/common/devices/per_device.h"
#include "runtime/objects/user_stream.h"

namespace gantry {

class DeviceStreams {
 public:
  using Streams = std::vector<std::shared_ptr<UserStream>>;

  static DeviceStreams& of(Device& device) { return per_device<DeviceStreams>(device); }
  explicit DeviceStreams(Device& device) : device_(device) {}

  // A stream is listed from when it is made until it is destroyed.
  void add(const std::shared_ptr<UserStream>& stream);
  void forget_destroyed();

  // The handle of the default stream, which the first call makes: on `native`, if it is given.
  Result<uint64_t> default_handle(std::optional<void*> native = std::nullopt);
  // Takes no lock.
  bool has_ordered() const { return has_ordered_.load(std::memory_order_acquire); }
  // With no kind, all of them.
  Streams list(std::optional<UserStream::Kind> kind = std::nullopt);

 private:
  Device& device_;
  std::mutex making_default_;
  uint64_t default_handle_ = 0;
  std::mutex mutex_;  // guards the list
  std::vector<std::pair<UserStream::Kind, std::weak_ptr<UserStream>>> streams_;
  std::atomic<bool> has_ordered_ = false;
};

}  // namespace gantry
