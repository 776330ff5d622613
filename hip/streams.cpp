#include "hip/streams.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <memory>

#include "hip/owned.h"

namespace gantry::hip {
namespace {

constinit std::array<std::atomic<uint64_t>, kMostDevices> default_streams{};
// An id is never used again, so this cannot go stale.
constinit thread_local Stream recent_stream{};

using Streams = Owned<hipStream_t>;
using ThreadStreams = std::array<gantry_stream_handle, kMostDevices>;

hipError_t find_default(int device, gantry_stream_handle& handle) {
  handle.id = default_streams[device].load(std::memory_order_relaxed);
  if (handle.id == 0) [[unlikely]] {
    HIP_TRY(check_device(device));
    HIP_TRY(gantry_device_get_default_stream(device, &handle));
    default_streams[device] = handle.id;
  }
  return hipSuccess;
}

// A thread_local with a destructor would be gone before the exit handlers that may still call.
ThreadStreams& streams_of_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* value) {
      const std::unique_ptr<ThreadStreams> streams(static_cast<ThreadStreams*>(value));
      for (const gantry_stream_handle stream : *streams) {
        if (stream.id != 0) {
          gantry_stream_release(stream);
        }
      }
    });
    return made;
  }();
  if (pthread_getspecific(key) == nullptr) {
    pthread_setspecific(key, new ThreadStreams{});
  }
  return *static_cast<ThreadStreams*>(pthread_getspecific(key));
}

hipError_t find_per_thread(int device, gantry_stream_handle& handle) {
  gantry_stream_handle& own = streams_of_thread()[device];
  if (own.id == 0) {
    HIP_TRY(check_device(device));
    HIP_TRY(gantry_stream_create_ordered(device, &own));
  }
  handle = own;
  return hipSuccess;
}

// Runs `use(handle)`.
template <class Use>
hipError_t stream_call(hipStream_t given, Use use) {
  return call([&] {
    Stream stream{};
    HIP_TRY(find_stream(given, stream));
    return as_hip(use(stream.handle));
  });
}

// `function(status)` runs in the stream's turn.
template <class Function>
hipError_t add_call(hipStream_t stream, bool is_valid, Function function) {
  return stream_call(stream, [&](gantry_stream_handle handle) {
    HIP_TRY(require(is_valid));
    auto run = [](void* data, gantry_error_code outcome) {
      (*std::unique_ptr<Function>(static_cast<Function*>(data)))(
          outcome == GANTRY_SUCCESS ? hipSuccess : hipErrorLaunchFailure);
    };
    auto owned = std::make_unique<Function>(function);
    HIP_TRY(gantry_stream_call(handle, run, owned.get()));
    std::ignore = owned.release();
    return hipSuccess;
  });
}

}  // namespace

hipError_t find_stream(hipStream_t given, Stream& stream) {
  stream = {as_handle<gantry_stream_handle>(given), this_thread.device};
  if (given == nullptr || given == hipStreamLegacy) {
    return find_default(stream.device, stream.handle);
  }
  if (given == hipStreamPerThread) {
    return find_per_thread(stream.device, stream.handle);
  }
  if (recent_stream.handle.id != stream.handle.id) {
    gantry_stream_properties properties{};
    HIP_TRY(gantry_stream_get_properties(stream.handle, &properties));
    recent_stream = {stream.handle, properties.device};
  }
  stream = recent_stream;
  return hipSuccess;
}

void reset_streams(int device) {
  for (hipStream_t stream : the<Streams>().take_all(device)) {
    gantry_stream_release(as_handle<gantry_stream_handle>(stream));
  }
}

GANTRY_HIP_EXPORT hipError_t hipStreamCreate(hipStream_t* stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

GANTRY_HIP_EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return call([&] {
    HIP_TRY(require(stream != nullptr && flags <= hipStreamNonBlocking));
    const int device = this_thread.device;
    HIP_TRY(check_device(device));
    gantry_stream_handle handle{};
    HIP_TRY(flags == hipStreamNonBlocking ? gantry_stream_create(device, &handle)
                                          : gantry_stream_create_ordered(device, &handle));
    *stream = as_pointer<hipStream_t>(handle);
    the<Streams>().add(*stream, device);
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags,
                                                         int /*priority*/) {
  return hipStreamCreateWithFlags(stream, flags);
}

GANTRY_HIP_EXPORT hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  for (int* bound : {least, greatest}) {
    if (bound != nullptr) {
      *bound = 0;
    }
  }
  return hipSuccess;
}

GANTRY_HIP_EXPORT hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return stream_call(stream, [&](gantry_stream_handle handle) {
    HIP_TRY(require(flags != nullptr));
    gantry_stream_properties properties{};
    HIP_TRY(gantry_stream_get_properties(handle, &properties));
    *flags = properties.is_ordered ? hipStreamDefault : hipStreamNonBlocking;
    return hipSuccess;
  });
}

// Only what hipStreamCreate has made is the program's to destroy.
GANTRY_HIP_EXPORT hipError_t hipStreamDestroy(hipStream_t stream) {
  return call([&] {
    HIP_TRY(require(the<Streams>().has(stream), hipErrorInvalidHandle));
    const gantry_error_code code = gantry_stream_release(as_handle<gantry_stream_handle>(stream));
    if (code != GANTRY_ERROR_UNSUPPORTED) {
      the<Streams>().remove(stream);
    }
    return as_hip(code);
  });
}

GANTRY_HIP_EXPORT hipError_t hipStreamQuery(hipStream_t stream) {
  return stream_call(stream, [](gantry_stream_handle handle) {
    bool is_complete = false;
    HIP_TRY(gantry_stream_query(handle, &is_complete));
    return require(is_complete, hipErrorNotReady);
  });
}

GANTRY_HIP_EXPORT hipError_t hipStreamSynchronize(hipStream_t stream) {
  return stream_call(stream, gantry_stream_synchronize);
}

GANTRY_HIP_EXPORT hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback,
                                                  void* data, unsigned flags) {
  return add_call(stream, callback != nullptr && flags == 0,
                  [=](hipError_t status) { callback(stream, status, data); });
}

// Unlike a callback, it is not called once the device has failed.
GANTRY_HIP_EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function,
                                               void* data) {
  return add_call(stream, function != nullptr, [=](hipError_t status) {
    if (status == hipSuccess) {
      function(data);
    }
  });
}

}  // namespace gantry::hip
