// The part of Gantry's C API that orders work and meets the vendors' own APIs. docs/interop.md is
// its manual, and gantry.h states the conventions.
#ifndef GANTRY_INTEROP_H
#define GANTRY_INTEROP_H

#include "gantry/gantry.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Copies on a stream -------------------------------------------------------------------------

// Each reads and writes when its turn on the stream comes, so both ranges must stay valid until
// then. If the host's memory is not pinned, the call waits for that, and for the copy.
gantry_error_code gantry_stream_upload(gantry_stream_handle stream, void* to, const void* from,
                                       size_t bytes);
gantry_error_code gantry_stream_download(gantry_stream_handle stream, void* to, const void* from,
                                         size_t bytes);
// Within the stream's device.
gantry_error_code gantry_stream_copy(gantry_stream_handle stream, void* to, const void* from,
                                     size_t bytes);

// ---- Events -------------------------------------------------------------------------------------

// Work on one device. It completes once, and only that device and its streams can wait for it.
typedef struct gantry_event_handle {
  uint64_t id;
} gantry_event_handle;

// A new event for all that is on the stream, the application's native work included.
gantry_error_code gantry_stream_record_event(gantry_stream_handle stream,
                                             gantry_event_handle* event);
// Later work on the stream, native or not, starts after the event.
gantry_error_code gantry_stream_wait_event(gantry_stream_handle stream, gantry_event_handle event);

// OpenMP work is the target constructs and the omp_target_memcpy and omp_target_memset routines, of
// all threads. It counts from where it is encountered, even if its task has yet to start.
//
// A new event for the device's OpenMP work so far. On NVIDIA, making a stream wait for this event
// or asking for its native form waits until that work has been handed to the GPU.
gantry_error_code gantry_device_record_event(int device, gantry_event_handle* event);
// The device's later OpenMP work starts after the event, and reads no mapped data before then.
gantry_error_code gantry_device_wait_event(int device, gantry_event_handle event);

gantry_error_code gantry_event_query(gantry_event_handle event, bool* is_complete);
gantry_error_code gantry_event_synchronize(gantry_event_handle event);
// What has been told to wait for the event still does. For an event from gantry_event_from_native,
// it returns once Gantry is done with the native one, which is never before that completes.
gantry_error_code gantry_event_release(gantry_event_handle event);

// ---- Native handles -----------------------------------------------------------------------------

//            CUDA        HSA            Level Zero
// platform   none        none           ze_driver_handle_t
// device     CUdevice    hsa_agent_t    ze_device_handle_t
// context    CUcontext   none           ze_context_handle_t
// queue      CUstream    hsa_queue_t*   ze_command_list_handle_t, immediate
// event      CUevent     hsa_signal_t   ze_event_handle_t, visible to the host
//
// A handle that is a number travels as the pointer's value. "None", and any handle of the CPU,
// gives GANTRY_ERROR_UNSUPPORTED.

// These stay Gantry's: the application uses them, and never destroys, resets or signals them. A
// device's last as long as the process, and the others until their stream or event is released. So
// release an event only when the native work that waits for it has started.
gantry_error_code gantry_device_get_native(int device, gantry_native_kind kind, void** native);
gantry_error_code gantry_stream_get_native(gantry_stream_handle stream, void** native);
gantry_error_code gantry_event_to_native(gantry_event_handle event, void** native);

// These stay the application's, and Gantry never destroys them.
//
// All of the device's memory and work will be in this context, which must last as long as the
// process. It is refused once anything has opened the device.
gantry_error_code gantry_device_adopt_context(int device, void* context);
// The queue is of the device and its context, and lasts until the stream has been released.
gantry_error_code gantry_stream_adopt(int device, void* native, gantry_stream_handle* stream);
// The native event is not reset, recorded again or destroyed until this one has been released. A
// CUevent has been recorded already, and an hsa_signal_t is complete at 0.
gantry_error_code gantry_event_from_native(int device, void* native, gantry_event_handle* event);

#ifdef __cplusplus
}
#endif

#endif  // GANTRY_INTEROP_H
