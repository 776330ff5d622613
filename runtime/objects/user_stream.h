// A stream that the program has a handle of. Any thread may call anything here.
//
// It owns what its launches need, their staged arguments and profilers' records, until it sees that
// they have finished: at a later such launch, or when it is synchronised.
#pragma once

#include <deque>

#include "plugins-nextgen/common/devices/staged_arguments.h"
#include "runtime/objects/external_stream.h"
#include "runtime/objects/handles.h"
#include "runtime/observers/launch_kernel.h"

namespace gantry {

// A launch of the C API's, and what must last until it has finished.
struct UserLaunch {
  Status submit(const Launch& launch, Queue& queue, uint32_t work_flags, WorkTimer& timer) const;

  std::unique_ptr<StagedArguments> staged;  // null if the launch itself takes all the arguments
  std::unique_ptr<Activity> activity;       // null unless a profiler is watching
};

class UserStream : public ExternalStream {
 public:
  static constexpr HandleKind kHandleKind = {"stream"};

  UserStream(Device& device, std::unique_ptr<Queue> queue);
  // The base would wait only after the arguments had been released.
  ~UserStream() { drain(); }

  Status synchronize();

  // Waits for earlier launches if their staged arguments and `bytes` more would be too many.
  Status make_room(size_t bytes);
  // Gives the ticket at which it has finished.
  Result<gantry_ticket> launch(const Launch& launch, UserLaunch owned);

 private:
  struct Unfinished {
    gantry_ticket ticket;
    UserLaunch launch;
  };

  void retire_up_to(gantry_ticket reached);

  // The base's mutex guards these.
  WorkTimer timer_;
  std::deque<Unfinished> unfinished_;
  size_t staged_bytes_ = 0;
};

}  // namespace gantry
