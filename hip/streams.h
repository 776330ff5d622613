// HIP's streams as gantry.h's. Any thread may call anything here.
#pragma once

#include "hip/call.h"

namespace gantry::hip {

struct Stream {
  gantry_stream_handle handle;
  int device;
};

// The null stream and the per-thread one are those of the current device.
hipError_t find_stream(hipStream_t given, Stream& stream);
// Destroys those that the program has made there.
void reset_streams(int device);

}  // namespace gantry::hip
