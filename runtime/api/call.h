// What the calls of gantry.h share: how a failure reaches the caller, and how a device is named.
//
// Any thread may call anything here.
#pragma once

#include <new>

#include "gantry/gantry.h"
#include "runtime/objects/device_list.h"
#include "runtime/objects/user_stream.h"
#include "runtime/process/export.h"
#include "runtime/process/runtime_entry.h"
#include "support/log.h"

namespace gantry {

// Keeps the message for gantry_last_error.
gantry_error_code fail_call(const char* name, const Status& failure);

// The whole of an exported function: `body()` gives a Status.
template <class Body>
gantry_error_code api_call(const char* name, Body body) noexcept {
  try {
    const RuntimeEntry entry;
    const Status status = RuntimeEntry::was_cut_short_by_fork() ? left_to_parent() : body();
    return status.ok() ? GANTRY_SUCCESS : fail_call(name, status);
  } catch (const std::bad_alloc&) {
    return fail_call(name, {GANTRY_ERROR_OUT_OF_MEMORY, "the host is out of memory"});
  }
}

// The same for a call on a stream: `body(stream)` gives a Status, to which this adds the device.
template <class Body>
gantry_error_code stream_call(const char* name, gantry_stream_handle stream, Body body) noexcept {
  return api_call(name, [&]() -> Status {
    GANTRY_ASSIGN(const auto found, find_handle<UserStream>(stream.id));
    return on_device(&found->device(), body(*found));
  });
}

Status require(const void* pointer, const char* parameter);

// Neither accepts the host's number. Only the second opens the device.
Result<Device*> find_device(int number);
Result<Device*> open_device(int number);

}  // namespace gantry
