// chipStar's calls for sharing a device with native code.
#include <algorithm>
#include <array>

#include "hip/events.h"
#include "hip/streams.h"

namespace gantry::hip {
namespace {

enum Place { kPlatform, kDevice, kContext, kQueue, kCount };

// Zero where the vendor has no such thing.
hipError_t get_native(int device, gantry_native_kind kind, uintptr_t& handle) {
  void* native = nullptr;
  HIP_TRY(as_hip(gantry_device_get_native(device, kind, &native), GANTRY_ERROR_UNSUPPORTED,
                 hipSuccess));
  handle = reinterpret_cast<uintptr_t>(native);
  return hipSuccess;
}

hipError_t get_handles(const Stream& stream, std::array<uintptr_t, kCount>& handles) {
  HIP_TRY(get_native(stream.device, GANTRY_NATIVE_PLATFORM, handles[kPlatform]));
  HIP_TRY(get_native(stream.device, GANTRY_NATIVE_DEVICE, handles[kDevice]));
  HIP_TRY(get_native(stream.device, GANTRY_NATIVE_CONTEXT, handles[kContext]));
  HIP_TRY(get_native(stream.device, GANTRY_NATIVE_COMMAND_QUEUE, handles[kQueue]));
  if (handles[kQueue] == 0) {
    void* queue = nullptr;
    HIP_TRY(gantry_stream_get_native(stream.handle, &queue));
    handles[kQueue] = reinterpret_cast<uintptr_t>(queue);
  }
  return hipSuccess;
}

// Nothing says which device a handle is until that is open, so each is offered the context in turn.
// One that refuses it is another's, or else is open, and then perhaps on that very context.
hipError_t find_device_of(const uintptr_t* handles, int& device) {
  int count = 0;
  bool is_in_use = false;
  HIP_TRY(gantry_device_get_count(&count));
  for (device = 0; device < count; ++device) {
    if (handles[kContext] != 0) {
      gantry_device_adopt_context(device, reinterpret_cast<void*>(handles[kContext]));
    }
    void* native = nullptr;
    uintptr_t context = 0;
    if (gantry_device_get_native(device, GANTRY_NATIVE_DEVICE, &native) == GANTRY_SUCCESS &&
        reinterpret_cast<uintptr_t>(native) == handles[kDevice]) {
      HIP_TRY(get_native(device, GANTRY_NATIVE_CONTEXT, context));
      if (context == handles[kContext]) {
        return hipSuccess;
      }
      is_in_use = true;
    }
  }
  return is_in_use ? hipErrorSetOnActiveProcess : hipErrorInvalidDevice;
}

// A command queue runs only lists, so a stream cannot be made of one.
hipError_t adopt_queue(int device, uintptr_t queue) {
  uintptr_t command_queue = 0;
  HIP_TRY(get_native(device, GANTRY_NATIVE_COMMAND_QUEUE, command_queue));
  if (command_queue != 0 || queue == 0 ||
      gantry_device_adopt_default_stream(device, reinterpret_cast<void*>(queue)) ==
          GANTRY_SUCCESS) {
    return hipSuccess;
  }
  gantry_stream_handle stream{};
  void* present = nullptr;
  HIP_TRY(gantry_device_get_default_stream(device, &stream));
  HIP_TRY(gantry_stream_get_native(stream, &present));
  return require(reinterpret_cast<uintptr_t>(present) == queue, hipErrorSetOnActiveProcess);
}

}  // namespace

GANTRY_HIP_EXPORT int hipGetBackendNativeHandles(uintptr_t given, uintptr_t* handles, int* count) {
  return call([&] {
    Stream stream{};
    std::array<uintptr_t, kCount> found{};
    HIP_TRY(require(handles != nullptr ? count == nullptr || *count >= kCount : count != nullptr));
    HIP_TRY(find_stream(reinterpret_cast<hipStream_t>(given), stream));
    if (handles != nullptr) {
      HIP_TRY(get_handles(stream, found));
      std::ranges::copy(found, handles);
    }
    if (count != nullptr) {
      *count = kCount;
    }
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT int hipInitFromNativeHandles(const uintptr_t* handles, int count) {
  return call([&] {
    int device = 0;
    HIP_TRY(require(handles != nullptr && count == kCount));
    HIP_TRY(find_device_of(handles, device));
    HIP_TRY(adopt_queue(device, handles[kQueue]));
    this_thread.device = device;
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT void* hipGetNativeEventFromHipEvent(void* event) {
  void* native = nullptr;
  call([&] {
    std::shared_ptr<Recording> recording;
    HIP_TRY(find_recording(static_cast<hipEvent_t>(event), recording));
    HIP_TRY(require(recording != nullptr));
    return as_hip(gantry_event_to_native(recording->handle, &native));
  });
  return native;
}

GANTRY_HIP_EXPORT void* hipGetHipEventFromNativeEvent(void* native) {
  hipEvent_t event = nullptr;
  call([&] {
    gantry_event_handle handle{};
    HIP_TRY(check_device(this_thread.device));
    HIP_TRY(gantry_event_from_native(this_thread.device, native, &handle));
    event = add_event(true, std::make_shared<Recording>(handle, false));
    return hipSuccess;
  });
  return event;
}

}  // namespace gantry::hip
