#include "plugins-nextgen/common/devices/device.h"

#include <algorithm>

#include "plugins-nextgen/common/memory/memory_choice.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/system/loader.h"
#include "support/system/signal_mask.h"

namespace gantry {
namespace {

Allocator make_allocator(DeviceHandle& device, gantry_memory_kind kind) {
  return {device, kind, Allocator::Limits::from_settings(device.info().pools[kind])};
}

}  // namespace

Device::Device(const gantry_plugin_table& table, uint32_t index, const gantry_device_info& info,
               int number)
    : handle_(table, index, info, number),
      allocators_{{make_allocator(handle_, nearest_memory_kind(handle_)),
                   make_allocator(handle_, GANTRY_MEMORY_PINNED),
                   make_allocator(handle_, GANTRY_MEMORY_COHERENT),
                   make_allocator(handle_, GANTRY_MEMORY_SHARED)}},
      staging_(allocators_[GANTRY_MEMORY_PINNED], settings().number(Setting::kStagingLimit)),
      pinned_ranges_(handle_) {
  handle_.release_caches = [this] { std::ranges::for_each(allocators_, &Allocator::trim); };
}

Status Device::open_slowly() {
  GANTRY_TRY(handle_.health());
  const ProgramSignalsBlocked for_vendors_threads;
  {
    const std::unique_lock one_at_a_time = lock_unless_in_loader(opening_);
    GANTRY_TRY(handle_.open().within("it cannot be opened"));
  }
  std::scoped_lock lock(mutex_);
  if (is_open_) {
    return {};
  }
  GANTRY_TRY(apply_limits());
  for (uint64_t i = 0; i < settings().number(Setting::kNumInitialStreams); ++i) {
    GANTRY_TRY(add_stream().take_status());
  }
  log(GANTRY_LOG_DEBUG, "{} is open", handle_.describe());
  is_open_ = true;
  return {};
}

Status Device::adopt(void* context) {
  GANTRY_TRY(handle_.health());
  GANTRY_TRY(handle_.adopt(context));
  return open();
}

uint32_t Device::grow_stack(uint32_t bytes) {
  if (handle_.table().device_limit == nullptr) {
    return 0;
  }
  if (settings().is_set(Setting::kStackSize)) {
    return std::min<uint64_t>(settings().number(Setting::kStackSize), UINT32_MAX);
  }
  if (!handle_.has(GANTRY_FEATURE_GROWS_STACK)) {
    return 0;
  }
  // A device whose memory is nearly full may still have room for less.
  constexpr uint32_t kLeastBytes = 1 * kKiB;
  std::scoped_lock lock(mutex_);
  for (uint32_t tried = bytes; tried > stack_bytes_ && tried >= kLeastBytes; tried /= 2) {
    if (handle_.check(handle_.table().device_limit(handle_.get(), GANTRY_LIMIT_STACK_BYTES, tried))
            .ok()) {
      stack_bytes_ = tried;
    }
  }
  return std::min(bytes, stack_bytes_);
}

Status Device::apply_limits() {
  auto apply = [&](Setting setting, gantry_limit limit) -> Status {
    if (!settings().is_set(setting) || handle_.table().device_limit == nullptr) {
      return {};
    }
    return handle_
        .check(handle_.table().device_limit(handle_.get(), limit, settings().number(setting)))
        .within(declared_settings()[static_cast<size_t>(setting)].name);
  };
  GANTRY_TRY(apply(Setting::kStackSize, GANTRY_LIMIT_STACK_BYTES));
  if (!handle_.has(GANTRY_FEATURE_DRIVER_HEAP)) {
    return {};
  }
  // A driver may refuse once one of the application's kernels has used its heap. Most of our
  // kernels use Gantry's heap instead, so the device is still of use.
  if (Status resized = apply(Setting::kHeapSize, GANTRY_LIMIT_HEAP_BYTES);
      !resized.ok() && !handle_.is_lost()) {
    log(GANTRY_LOG_WARN,
        "{}: the driver's heap, which only kernels without Gantry's device runtime use, keeps its "
        "size: {}",
        handle_.describe(), resized.message());
  }
  return handle_.health();
}

Result<StreamLease> Device::borrow_stream() {
  if (StreamLease stream = streams_.try_borrow()) {
    stream->stager.reset();
    return stream;
  }
  return add_stream();
}

Result<StreamLease> Device::add_stream() {
  GANTRY_ASSIGN(std::unique_ptr<Queue> queue, Queue::create(handle_, 0));
  log(GANTRY_LOG_TRACE, "device {}: new stream", handle_.number());
  return streams_.add(std::make_unique<Stream>(
      std::move(queue), next_stream_number(), handle_, memory(GANTRY_MEMORY_DEVICE),
      memory(GANTRY_MEMORY_PINNED), staging_, pinned_ranges_));
}

Status Device::upload(void* device, const void* host, size_t bytes) {
  return run([&](Stream& stream) {
    return stream.copier.move(GANTRY_HOST_TO_DEVICE, {as_address(host), as_address(device), bytes});
  });
}

Status Device::download(void* host, const void* device, size_t bytes) {
  return run([&](Stream& stream) {
    return stream.copier.move(GANTRY_DEVICE_TO_HOST, {as_address(host), as_address(device), bytes});
  });
}

bool Device::can_copy_from(Device& source) {
  const gantry_plugin_table& table = handle_.table();
  if (&source.handle_.table() != &table || table.peer_enable == nullptr) {
    return false;
  }
  std::scoped_lock lock(mutex_);
  auto [peer, first_time] = peers_.try_emplace(&source);
  if (first_time) {
    Status enabled = handle_.check(table.peer_enable(handle_.get(), source.handle_.get()));
    peer->second = enabled.ok();
    if (!enabled.ok()) {
      log(GANTRY_LOG_INFO, "copies from device {} to device {} go through the host: {}",
          source.handle_.number(), handle_.number(), enabled.message());
    }
  }
  return peer->second;
}

}  // namespace gantry
