// gantry.h: streams, and the host's part in their work.
#include "runtime/api/call.h"
#include "runtime/objects/device_streams.h"

namespace gantry {
namespace {

Status add_stream(int device, UserStream::Kind kind, std::optional<void*> native,
                  gantry_stream_handle* stream) {
  GANTRY_TRY(require(stream, "stream"));
  GANTRY_ASSIGN(Device * opened, open_device(device));
  Result<std::shared_ptr<UserStream>> made = UserStream::create(*opened, kind, native);
  GANTRY_TRY(on_device(opened, made.take_status()));
  stream->id = add_handle(std::move(*made));
  return {};
}

}  // namespace

GANTRY_EXPORT gantry_error_code gantry_stream_create(int device, gantry_stream_handle* stream) {
  return api_call(__func__, [&] {
    return add_stream(device, UserStream::Kind::kIndependent, std::nullopt, stream);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_create_ordered(int device,
                                                             gantry_stream_handle* stream) {
  return api_call(__func__, [&] {
    return add_stream(device, UserStream::Kind::kOrdered, std::nullopt, stream);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_adopt(int device, void* native,
                                                    gantry_stream_handle* stream) {
  return api_call(
      __func__, [&] { return add_stream(device, UserStream::Kind::kIndependent, native, stream); });
}

GANTRY_EXPORT gantry_error_code gantry_device_get_default_stream(int device,
                                                                 gantry_stream_handle* stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(stream, "stream"));
    GANTRY_ASSIGN(Device * opened, open_device(device));
    Result<uint64_t> id = DeviceStreams::of(*opened).default_handle();
    GANTRY_TRY(on_device(opened, id.take_status()));
    stream->id = *id;
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_device_adopt_default_stream(int device, void* native) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(Device * opened, open_device(device));
    return on_device(opened, DeviceStreams::of(*opened).default_handle(native).take_status());
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_get_properties(gantry_stream_handle stream,
                                                             gantry_stream_properties* properties) {
  return stream_call(__func__, stream, [&](const UserStream& found) -> Status {
    GANTRY_TRY(require(properties, "properties"));
    *properties = {found.device().handle().number(),
                   found.kind() != UserStream::Kind::kIndependent};
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_get_native(gantry_stream_handle stream,
                                                         void** native) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    GANTRY_TRY(require(native, "native"));
    GANTRY_ASSIGN(*native, found.native_handle());
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_call(gantry_stream_handle stream,
                                                   gantry_host_function* function, void* data) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    GANTRY_TRY(require(reinterpret_cast<void*>(function), "function"));
    return found.call(function, data);
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_query(gantry_stream_handle stream,
                                                    bool* is_complete) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    GANTRY_TRY(require(is_complete, "is_complete"));
    GANTRY_ASSIGN(*is_complete, found.query());
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_synchronize(gantry_stream_handle stream) {
  return stream_call(__func__, stream, [](UserStream& found) { return found.synchronize(); });
}

// Once all are idle, none has to be made to follow another.
GANTRY_EXPORT gantry_error_code gantry_device_synchronize(int device) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(UserStream::check_may_wait());
    GANTRY_ASSIGN(Device * found, find_device(device));
    GANTRY_TRY(on_device(found, found->handle().health()));
    const DeviceStreams::Streams streams = DeviceStreams::of(*found).list();
    for (const std::shared_ptr<UserStream>& stream : streams) {
      GANTRY_TRY(on_device(found, stream->reach(stream->end())));
    }
    for (const std::shared_ptr<UserStream>& stream : streams) {
      GANTRY_TRY(on_device(found, stream->synchronize()));
    }
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_release(gantry_stream_handle stream) {
  return stream_call(__func__, stream, [&](UserStream& found) -> Status {
    if (found.kind() == UserStream::Kind::kDefault) {
      return {GANTRY_ERROR_INVALID_ARGUMENT, "the default stream cannot be released"};
    }
    GANTRY_TRY(UserStream::check_may_wait());
    // Its host functions may still use the handle.
    Status finished = found.synchronize();
    GANTRY_TRY(release_handle<UserStream>(stream.id).take_status());
    return finished;
  });
}

}  // namespace gantry
