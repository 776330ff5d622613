// A stream that the program holds a handle of. Any thread may call anything here.
#pragma once

#include "libomptarget/c_api/handles.h"
#include "libomptarget/target_device.h"

namespace gantry {

class UserStream {
 public:
  static constexpr HandleKind kHandleKind = {"stream"};

  static Result<std::shared_ptr<UserStream>> create(TargetDevice& target);
  UserStream(TargetDevice& target, StreamLease stream)
      : target_(target), stream_(std::move(stream)) {}
  ~UserStream();

  TargetDevice& target() const { return target_; }

  // Runs `submit(stream)`, and gives the ticket of the end of the work.
  template <class Submit>
  Result<gantry_ticket> submit(Submit submit) {
    GANTRY_TRY(target_.device.handle().health());
    std::scoped_lock lock(mutex_);
    GANTRY_TRY(submit(*stream_));
    return stream_->queue->end().ticket;
  }
  // Later waits write what kernels have put there.
  void watch(KernelOutput* output) {
    if (output != nullptr) {
      output_ = output;
    }
  }

  Status wait(gantry_ticket ticket);
  Status synchronize();

 private:
  TargetDevice& target_;
  std::mutex mutex_;  // held while submitting
  StreamLease stream_;
  std::atomic<KernelOutput*> output_ = nullptr;
};

}  // namespace gantry
