// gantry.h: streams.
#include "runtime/api/call.h"
#include "runtime/objects/user_memory.h"
#include "runtime/objects/user_stream.h"

namespace gantry {
namespace {

// `make(device)` gives its queue.
template <class Make>
Status add_stream(int device, gantry_stream_handle* stream, Make make) {
  GANTRY_TRY(require(stream, "stream"));
  GANTRY_ASSIGN(Device * opened, open_device(device));
  Result<std::unique_ptr<Queue>> queue = make(opened->handle());
  GANTRY_TRY(on_device(opened, queue.take_status()));
  stream->id = add_handle(std::make_shared<UserStream>(*opened, std::move(*queue)));
  return {};
}

Status check_side(Device& device, const char* name, AddressRange range, bool is_on_device) {
  GANTRY_TRY(require(as_pointer(range.begin), name));
  if (range.end < range.begin) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "`{}` runs past the end of memory", name);
  }
  return is_on_device ? UserMemory::of(&device).check(range).within(fmt::format("`{}`", name))
                      : Status();
}

Status copy_on(UserStream& stream, gantry_direction direction, void* to, const void* from,
               size_t bytes) {
  const AddressRange written = AddressRange::of(as_address(to), bytes);
  const AddressRange read = AddressRange::of(as_address(from), bytes);
  GANTRY_TRY(stream.device().handle().health());
  GANTRY_TRY(check_side(stream.device(), "to", written, direction != GANTRY_DEVICE_TO_HOST));
  GANTRY_TRY(check_side(stream.device(), "from", read, direction != GANTRY_HOST_TO_DEVICE));
  if (written.overlaps(read)) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "`to` and `from` overlap"};
  }
  return stream.copy(direction, to, from, bytes);
}

gantry_error_code copy(const char* name, gantry_stream_handle stream, gantry_direction direction,
                       void* to, const void* from, size_t bytes) {
  return api_call(name, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    return bytes == 0 ? Status()
                      : on_device(&found->device(), copy_on(*found, direction, to, from, bytes));
  });
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_create(int device, gantry_stream_handle* stream) {
  return api_call(__func__, [&] {
    return add_stream(device, stream, [](DeviceHandle& handle) {
      return Queue::create(handle, GANTRY_QUEUE_EXCLUSIVE);
    });
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_adopt(int device, void* native,
                                                    gantry_stream_handle* stream) {
  return api_call(__func__, [&] {
    return add_stream(device, stream,
                      [&](DeviceHandle& handle) { return Queue::adopt(handle, native); });
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_get_native(gantry_stream_handle stream,
                                                         void** native) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(native, "native"));
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    Result<void*> handle = found->native_handle();
    GANTRY_TRY(on_device(&found->device(), handle.take_status()));
    *native = *handle;
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_upload(gantry_stream_handle stream, void* to,
                                                     const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_HOST_TO_DEVICE, to, from, bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_download(gantry_stream_handle stream, void* to,
                                                       const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_DEVICE_TO_HOST, to, from, bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_copy(gantry_stream_handle stream, void* to,
                                                   const void* from, size_t bytes) {
  return copy(__func__, stream, GANTRY_DEVICE_TO_DEVICE, to, from, bytes);
}

GANTRY_EXPORT gantry_error_code gantry_stream_synchronize(gantry_stream_handle stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    return on_device(&found->device(), found->synchronize());
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_release(gantry_stream_handle stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, release_handle<UserStream>(stream.id));
    return on_device(&found->device(), found->synchronize());
  });
}

}  // namespace gantry
