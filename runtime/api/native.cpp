// gantry.h: a device's native handles.
#include "runtime/api/call.h"

namespace gantry {

GANTRY_EXPORT gantry_error_code gantry_device_get_native(int device, gantry_native_kind kind,
                                                         void** native) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(native, "native"));
    if (kind != GANTRY_NATIVE_PLATFORM && kind != GANTRY_NATIVE_DEVICE &&
        kind != GANTRY_NATIVE_CONTEXT && kind != GANTRY_NATIVE_COMMAND_QUEUE) {
      return {GANTRY_ERROR_INVALID_ARGUMENT,
              "`kind` is no platform, device or context; gantry_stream_get_native gives a queue"};
    }
    GANTRY_ASSIGN(Device * opened, open_device(device));
    Result<void*> handle = opened->handle().native_handle(kind);
    GANTRY_TRY(on_device(opened, handle.take_status()));
    *native = *handle;
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_adopt_context(int device, void* context) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(context, "context"));
    GANTRY_ASSIGN(Device * found, find_device(device));
    return on_device(found, found->adopt(context));
  });
}

}  // namespace gantry
