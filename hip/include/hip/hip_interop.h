// chipStar's calls for sharing a device with native code. docs/hip.md lists each vendor's handles.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The first two give a hipError_t. The handles are the platform, the device, the context and the
// queue, and stay their maker's. With null `handles`, the first only sets `count`.
int hipGetBackendNativeHandles(uintptr_t stream, uintptr_t* handles, int* count);
// It comes before any other use of that device, which it makes the current one.
int hipInitFromNativeHandles(const uintptr_t* handles, int count);

// These two give null if they fail. The native event lasts until the hipEvent_t is recorded again
// or destroyed.
void* hipGetNativeEventFromHipEvent(void* event);
// A new hipEvent_t of the current device. The native event lasts until that has been destroyed.
void* hipGetHipEventFromNativeEvent(void* native);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
