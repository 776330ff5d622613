#include "plugins-nextgen/common/device_handle.h"

namespace gantry {

DeviceHandle::~DeviceHandle() {
  if (device_ != nullptr) {
    table_.device_close(device_);
  }
  delete loss_.load();
}

Status DeviceHandle::open() {
  return device_ != nullptr ? Status() : check(table_.device_open(index_, number_, &device_));
}

Status DeviceHandle::adopt(void* context) {
  if (table_.device_adopt == nullptr) {
    return {GANTRY_ERROR_UNSUPPORTED, "the device has no native context"};
  }
  if (device_ != nullptr) {
    return {GANTRY_ERROR_INVALID_ARGUMENT,
            "it is open already; adopt a context before the device is first used"};
  }
  return check(table_.device_adopt(index_, number_, context, &device_));
}

std::string DeviceHandle::describe() const {
  return fmt::format("device {} ({})", number_, info_.name);
}

uint32_t DeviceHandle::match(Bytes image) const {
  return table_.image_match(index_, image.data(), image.size());
}

Result<void*> DeviceHandle::native_handle(gantry_native_kind kind, gantry_queue* queue) {
  GANTRY_TRY(health());
  if (table_.native_handle == nullptr) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the device has no native handles");
  }
  void* native = nullptr;
  GANTRY_TRY(check(table_.native_handle(device_, queue, kind, &native)));
  return native;
}

void DeviceHandle::mark_lost(std::string_view reason) {
  const std::string* none = nullptr;
  const auto* loss = new std::string(reason);
  if (!loss_.compare_exchange_strong(none, loss)) {
    delete loss;
  }
}

Status DeviceHandle::remember_if_lost(Status failure) {
  if (failure.is(GANTRY_ERROR_DEVICE_LOST)) {
    mark_lost(failure.message());
  }
  return failure;
}

}  // namespace gantry
