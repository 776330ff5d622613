// A device as an OMPT tool holds it: the tracing interface, and the buffers that the tool lends.
//
// Any thread may call anything here. Records are added when their activity ends, and a buffer is
// handed back on the thread that fills or flushes it. It is never destroyed.
#pragma once

#include <omp-tools.h>

#include <atomic>
#include <mutex>

#include "plugins-nextgen/common/table/device_handle.h"
#include "support/spin.h"

namespace gantry {

class OmptDevice {
 public:
  explicit OmptDevice(const DeviceHandle& device) : handle(device) {}

  // Finds the entry points that take this object as their ompt_device_t.
  static ompt_interface_fn_t look_up(const char* name);
  static ompt_device_time_t time_of(Clock::time_point time) {
    return time.time_since_epoch().count();
  }

  bool is_tracing() const { return is_tracing_.load(std::memory_order_relaxed); }
  // The record's type is the plain one. It is dropped unless the tool wants it, in either form.
  void add(ompt_record_ompt_t record);

  // The entry points of the same names.
  ompt_set_result_t set_trace(bool enable, unsigned type);
  bool start_trace(ompt_callback_buffer_request_t request,
                   ompt_callback_buffer_complete_t complete);
  bool pause_trace(bool pause);
  void flush_trace();
  bool stop_trace();

  const DeviceHandle& handle;

 private:
  std::atomic<bool> is_tracing_ = false;

  // The tool may call back in from its buffer callbacks.
  std::recursive_mutex mutex_;
  uint64_t wanted_types_ = 0;  // a bit for each ompt_callbacks_t
  ompt_callback_buffer_request_t request_ = nullptr;
  ompt_callback_buffer_complete_t complete_ = nullptr;
  ompt_buffer_t* buffer_ = nullptr;
  size_t buffer_bytes_ = 0;
  size_t used_bytes_ = 0;
};

}  // namespace gantry
