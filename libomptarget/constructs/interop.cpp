#include "libomptarget/constructs/interop.h"

namespace gantry {

Result<void*> Interop::native_handle(gantry_native_kind kind) {
  if (kind != GANTRY_NATIVE_QUEUE || !device().has_native_handles()) {
    return target_.device.handle().native_handle(kind);
  }
  std::scoped_lock lock(mutex_);
  GANTRY_TRY(make_stream());
  return stream_->native_handle();
}

Status Interop::make_stream() {
  GANTRY_TRY(device().health());
  if (stream_ == nullptr) {
    GANTRY_ASSIGN(auto queue, Queue::create(target_.device.handle(), GANTRY_QUEUE_EXCLUSIVE));
    stream_ = std::make_unique<ExternalStream>(target_.device, std::move(queue));
  }
  return {};
}

Result<Interop::Step> Interop::begin_step(bool blocks_later_work) {
  GANTRY_TRY(device().health());
  std::scoped_lock lock(mutex_);
  Step step;
  if (stream_ != nullptr) {
    GANTRY_ASSIGN(step.earlier_work, stream_->record());
  }
  if (blocks_later_work) {
    GANTRY_TRY(make_stream());
    step.finished = std::make_shared<HostEvent>(target_.device.handle());
    GANTRY_TRY(stream_->await(step.finished));
  }
  return step;
}

void Interop::finish_step(const Step& step) {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> due = std::exchange(callbacks_, {});
  lock.unlock();
  for (const std::function<void()>& callback : due) {
    callback();
  }
  if (step.finished != nullptr) {
    step.finished->signal();
  }
}

void Interop::add_callback(std::function<void()> callback) {
  std::scoped_lock lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

}  // namespace gantry
