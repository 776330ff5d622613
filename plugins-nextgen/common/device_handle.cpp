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

std::string DeviceHandle::describe() const {
  return fmt::format("device {} ({})", number_, info_.name);
}

uint32_t DeviceHandle::match(Bytes image) const {
  return table_.image_match(index_, image.data(), image.size());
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
