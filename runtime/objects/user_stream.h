// A stream that the program holds a handle of. It owns the staged arguments of its launches until
// it sees that they have finished. Any thread may call anything here.
#pragma once

#include <deque>

#include "libomptarget/devices/target_device.h"
#include "plugins-nextgen/common/devices/staged_arguments.h"
#include "runtime/objects/external_stream.h"
#include "runtime/objects/handles.h"

namespace gantry {

class UserStream : public ExternalStream {
 public:
  static constexpr HandleKind kHandleKind = {"stream"};

  UserStream(TargetDevice& target, std::unique_ptr<Queue> queue)
      : ExternalStream(target.device, std::move(queue)), target_(target) {}
  // The base would wait only after the arguments had been released.
  ~UserStream() { drain(); }

  TargetDevice& target() const { return target_; }

  Status synchronize();

  // Waits for earlier launches if their staged arguments and `bytes` more would be too many.
  Status make_room(size_t bytes);
  // Inside `submit`, so that the tickets come in order.
  void keep_until(gantry_ticket ticket, std::unique_ptr<StagedArguments> arguments);

 private:
  struct Kept {
    gantry_ticket ticket;
    std::unique_ptr<StagedArguments> arguments;
  };

  void release_up_to(gantry_ticket reached);

  TargetDevice& target_;

  std::mutex kept_mutex_;  // guards what follows, and is never held while waiting
  std::deque<Kept> kept_;
  size_t kept_bytes_ = 0;
};

}  // namespace gantry
