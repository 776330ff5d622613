// gantry.h: streams.
#include "libomptarget/c_api/call.h"
#include "libomptarget/c_api/user_stream.h"

namespace gantry {

GANTRY_EXPORT gantry_error_code gantry_stream_create(int device, gantry_stream_handle* stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_TRY(require(stream, "stream"));
    GANTRY_ASSIGN(TargetDevice * target, open_device(device));
    auto created = UserStream::create(*target);
    GANTRY_TRY(on_device(target, created.take_status()));
    stream->id = add_handle(std::move(*created));
    return {};
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_synchronize(gantry_stream_handle stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, find_handle<UserStream>(stream.id));
    return on_device(&found->target(), found->synchronize());
  });
}

GANTRY_EXPORT gantry_error_code gantry_stream_release(gantry_stream_handle stream) {
  return api_call(__func__, [&]() -> Status {
    GANTRY_ASSIGN(auto found, release_handle<UserStream>(stream.id));
    return on_device(&found->target(), found->synchronize());
  });
}

}  // namespace gantry
