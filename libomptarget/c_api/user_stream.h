// A stream that the program holds a handle of. Any thread may call anything here.
#pragma once

#include "libomptarget/c_api/handles.h"
#include "libomptarget/ordering/external_stream.h"
#include "libomptarget/target_device.h"

namespace gantry {

class UserStream : public ExternalStream {
 public:
  static constexpr HandleKind kHandleKind = {"stream"};

  UserStream(TargetDevice& target, std::unique_ptr<Queue> queue)
      : ExternalStream(target.device, std::move(queue)), target_(target) {}

  TargetDevice& target() const { return target_; }

  Status synchronize();

 private:
  TargetDevice& target_;
};

}  // namespace gantry
