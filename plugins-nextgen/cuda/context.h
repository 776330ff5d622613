// A device's CUDA context, which the application shares. Any thread may call anything here.
//
// The application can destroy the context at any time between our calls, by cudaDeviceReset, and
// the driver gives the next one the same handle. A stream or a module of the old one would then
// crash the driver, so each call first makes sure that the context is still the one that we opened.
#pragma once

#include "plugins-nextgen/cuda/device.h"

namespace gantry::cuda {

// Notes which context the device has now. It comes before the device's first ContextScope.
Status remember_context(gantry_device& device);
void forget_context(gantry_device& device);
// GANTRY_ERROR_DEVICE_LOST if that one has been destroyed.
Status check_context(const gantry_device& device);
// The same for the other device of a copy, with an error that does not lose the one that copies.
Status check_source(const gantry_device& source);

// While any thread captures a CUDA graph in the default mode, the driver refuses to allocate, free,
// query or wait on every thread, and spoils the capture. None of our work is for that graph, so
// this lifts the ban from the calling thread.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// Makes a device's context current, and then gives the thread back what it had.
class ContextScope {
 public:
  // A launch is allowed during a capture, and is spared the cost of RelaxedCapture.
  explicit ContextScope(const gantry_device& device, bool is_launch = false);
  ContextScope(const ContextScope&) = delete;
  ~ContextScope() {
    if (previous_) {
      driver.cuCtxSetCurrent(*previous_);
    }
  }

  // Unless the context is alive, none of its handles may be given to the driver.
  bool is_alive() const { return status_.ok(); }
  Status status() const { return is_alive() ? Status() : status_.clone(); }

 private:
  std::optional<RelaxedCapture> relaxed_;
  std::optional<CUcontext> previous_;
  Status status_;
};

// The table's slot of that name.
void device_bind_thread(gantry_device* device);

}  // namespace gantry::cuda
