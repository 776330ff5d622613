// What the calls of the HIP library share: how they fail, and what each thread has chosen.
//
// Any thread may call anything here.
#pragma once

#include <hip/hip_runtime_api.h>

#include <new>

#include "gantry/gantry.h"

#define GANTRY_HIP_EXPORT extern "C" __attribute__((visibility("default")))

// Returns from the function unless a call of HIP's or of gantry.h has succeeded.
#define HIP_TRY(outcome)                                                                  \
  do {                                                                                    \
    if (const hipError_t failure = ::gantry::hip::as_hip(outcome); failure != hipSuccess) \
        [[unlikely]] {                                                                    \
      return failure;                                                                     \
    }                                                                                     \
  } while (false)

namespace gantry::hip {

constexpr int kMostDevices = 256;

struct ThreadState {
  int device = 0;
  hipError_t last_error = hipSuccess;
};
inline constinit thread_local ThreadState this_thread;

// It also prints the cause of a device's first fault, for which HIP's codes have no room.
hipError_t translate(gantry_error_code code);

inline hipError_t as_hip(hipError_t error) {
  return error;
}
inline hipError_t as_hip(gantry_error_code code) {
  return code == GANTRY_SUCCESS ? hipSuccess : translate(code);
}
// The same, but for one code that has a more exact meaning in this call.
inline hipError_t as_hip(gantry_error_code code, gantry_error_code special, hipError_t meaning) {
  return code == special ? meaning : as_hip(code);
}
inline hipError_t require(bool holds, hipError_t otherwise = hipErrorInvalidValue) {
  return holds ? hipSuccess : otherwise;
}

void print_error(const char* message);

// Gives numbers to the devices that the programs registered so far can run on.
void number_devices();

// The whole of an exported function: `body()` gives a code of either kind.
template <class Body>
hipError_t call(Body body) noexcept {
  hipError_t outcome = hipSuccess;
  try {
    number_devices();
    outcome = as_hip(body());
  } catch (const std::bad_alloc&) {
    outcome = hipErrorOutOfMemory;
  }
  if (outcome != hipSuccess && outcome != hipErrorNotReady) [[unlikely]] {
    this_thread.last_error = outcome;
  }
  return outcome;
}

// hipErrorNoDevice if there is none at all.
hipError_t check_device(int device);

// Streams, modules and functions are the ids of gantry.h's handles.
template <class Handle, class Pointer>
Handle as_handle(Pointer pointer) {
  return {reinterpret_cast<uintptr_t>(pointer)};
}
template <class Pointer, class Handle>
Pointer as_pointer(Handle handle) {
  return reinterpret_cast<Pointer>(handle.id);
}

// State is never destroyed, since destructors and exit handlers may still call.
template <class T>
T& the() {
  static T& instance = *new T;
  return instance;
}

}  // namespace gantry::hip
