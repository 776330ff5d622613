// The end of one command, ours or the application's. Each holds one reference to its cl_event.
//
// Any thread may call anything here.
#pragma once

#include <chrono>

#include "plugins-nextgen/opencl/device.h"

namespace gantry::opencl {

class Event {
 public:
  explicit Event(Owned<cl_event> handle) : handle_(std::move(handle)) {}

  cl_event get() const { return handle_.get(); }
  // A command that has failed gives GANTRY_ERROR_DEVICE_LOST.
  Result<bool> poll() const;
  // Until the command has ended or the time is over. clWaitForEvents has no such limit.
  Status sleep(std::chrono::nanoseconds timeout);

  // The device's clock at one of the command's stages, such as CL_PROFILING_COMMAND_END. Only a
  // queue with profiling has it.
  Result<uint64_t> device_time(cl_profiling_info stage) const;
  // Has the driver call us at the command's end.
  Status watch();
  // The host's clock at that call, which this waits for.
  Result<uint64_t> host_time();

 private:
  struct Ending;
  static void CL_CALLBACK on_end(cl_event event, cl_int status, void* ending);

  const Owned<cl_event> handle_;
  std::mutex mutex_;                // guards what follows
  std::shared_ptr<Ending> ending_;  // shared with the callback, which may outlive this
};

// The table's slots of the same names.
Status event_import(gantry_device* device, void* native, gantry_event** event);
Status event_poll(gantry_event* event, bool* is_complete);
Status event_create(gantry_device* device, gantry_event** event);
Status event_signal(gantry_event* event);
Status event_time_between(gantry_event* first, gantry_event* second, int64_t* nanoseconds);

}  // namespace gantry::opencl

struct gantry_event {
  const std::shared_ptr<gantry::opencl::Event> shared;
};
