#include "libomptarget/interop.h"

namespace gantry {

Result<void*> Interop::native_handle(gantry_native_kind kind) {
  DeviceHandle& handle = target_.device.handle();
  GANTRY_TRY(handle.health());
  if (handle.table().native_handle == nullptr) {
    return Status(GANTRY_ERROR_UNSUPPORTED, "the device has no native handles");
  }
  std::scoped_lock lock(mutex_);
  const bool wants_queue = kind == GANTRY_NATIVE_QUEUE;
  if (wants_queue && queue_ == nullptr) {
    GANTRY_ASSIGN(queue_, Queue::create(handle, GANTRY_QUEUE_EXCLUSIVE));
  }
  void* native = nullptr;
  GANTRY_TRY(handle.check(handle.table().native_handle(
      handle.get(), wants_queue ? queue_->get() : nullptr, kind, &native)));
  return native;
}

Status Interop::synchronize() {
  GANTRY_TRY(device().health());
  std::unique_lock lock(mutex_);
  if (queue_ != nullptr) {
    GANTRY_TRY(queue_->submit(device().table().queue_mark, GANTRY_WORK_HOST_WAITS));
    GANTRY_TRY(queue_->drain());
  }
  const std::vector<std::function<void()>> due = std::exchange(callbacks_, {});
  lock.unlock();
  for (const std::function<void()>& callback : due) {
    callback();
  }
  return {};
}

void Interop::add_callback(std::function<void()> callback) {
  std::scoped_lock lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

}  // namespace gantry
