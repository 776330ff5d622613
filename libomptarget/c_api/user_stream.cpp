#include "libomptarget/c_api/user_stream.h"

namespace gantry {

Result<std::shared_ptr<UserStream>> UserStream::create(TargetDevice& target) {
  GANTRY_ASSIGN(StreamLease stream, target.device.borrow_stream());
  return std::make_shared<UserStream>(target, std::move(stream));
}

// Another thread may have submitted more since the handle was released. A failure loses the device,
// which every later call reports.
UserStream::~UserStream() {
  std::ignore = synchronize();
}

Status UserStream::wait(gantry_ticket ticket) {
  Status waited = Fence{stream_->queue.get(), ticket}.wait();
  if (KernelOutput* output = output_) {
    output->drain(target_.device.handle().is_lost());
  }
  return waited;
}

Status UserStream::synchronize() {
  GANTRY_ASSIGN(gantry_ticket end, submit([](Stream&) { return Status(); }));
  return wait(end);
}

}  // namespace gantry
