#include "hip/events.h"

#include <mutex>
#include <unordered_map>
#include <vector>

#include "hip/streams.h"

namespace gantry::hip {
namespace {

struct Event {
  int device;
  bool is_timed;
  std::shared_ptr<Recording> recording;
};

// A hipEvent_t is a number that is never used again, so a stale one is noticed. Recordings are
// released after the lock is, since that may wait.
struct Events {
  std::mutex mutex;
  std::unordered_map<hipEvent_t, Event> all;
  uintptr_t made = 0;
};

// Runs `use(event)` under the lock.
template <class Use>
hipError_t with_event(hipEvent_t event, Use use) {
  Events& events = the<Events>();
  std::scoped_lock lock(events.mutex);
  const auto found = events.all.find(event);
  HIP_TRY(require(found != events.all.end(), hipErrorInvalidHandle));
  use(found->second);
  return hipSuccess;
}

// Runs `use(handle)`. An event that has never been recorded counts as complete.
template <class Use>
hipError_t if_recorded(hipEvent_t event, Use use) {
  std::shared_ptr<Recording> recording;
  HIP_TRY(find_recording(event, recording));
  return recording != nullptr ? as_hip(use(recording->handle)) : hipSuccess;
}

hipError_t query(gantry_event_handle handle) {
  bool is_complete = false;
  HIP_TRY(gantry_event_query(handle, &is_complete));
  return require(is_complete, hipErrorNotReady);
}

}  // namespace

hipEvent_t add_event(bool is_timed, std::shared_ptr<Recording> recording) {
  Events& events = the<Events>();
  std::scoped_lock lock(events.mutex);
  auto* const event = reinterpret_cast<hipEvent_t>(++events.made);
  events.all[event] = {this_thread.device, is_timed, std::move(recording)};
  return event;
}

hipError_t find_recording(hipEvent_t event, std::shared_ptr<Recording>& recording) {
  return with_event(event, [&](const Event& found) { recording = found.recording; });
}

void reset_events(int device) {
  std::vector<std::shared_ptr<Recording>> released;
  Events& events = the<Events>();
  std::scoped_lock lock(events.mutex);
  released.reserve(events.all.size());
  for (const auto& [handle, event] : events.all) {
    released.push_back(event.recording);
  }
  std::erase_if(events.all, [&](const auto& entry) { return entry.second.device == device; });
}

GANTRY_HIP_EXPORT hipError_t hipEventCreate(hipEvent_t* event) {
  return hipEventCreateWithFlags(event, hipEventDefault);
}

GANTRY_HIP_EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return call([&] {
    HIP_TRY(require(event != nullptr && flags <= (hipEventBlockingSync | hipEventDisableTiming)));
    HIP_TRY(check_device(this_thread.device));
    *event = add_event((flags & hipEventDisableTiming) == 0, nullptr);
    return hipSuccess;
  });
}

GANTRY_HIP_EXPORT hipError_t hipEventDestroy(hipEvent_t event) {
  return call([&] {
    std::shared_ptr<Recording> released;
    return with_event(event, [&](Event& found) {
      released = std::move(found.recording);
      the<Events>().all.erase(event);
    });
  });
}

GANTRY_HIP_EXPORT hipError_t hipEventRecord(hipEvent_t event, hipStream_t given) {
  return call([&] {
    bool is_timed = false;
    Stream stream{};
    gantry_event_handle handle{};
    HIP_TRY(with_event(event, [&](const Event& found) { is_timed = found.is_timed; }));
    HIP_TRY(find_stream(given, stream));
    HIP_TRY(is_timed ? gantry_stream_record_timed_event(stream.handle, &handle)
                     : gantry_stream_record_event(stream.handle, &handle));
    auto recording = std::make_shared<Recording>(handle, is_timed);
    return with_event(event, [&](Event& found) { found.recording.swap(recording); });
  });
}

GANTRY_HIP_EXPORT hipError_t hipEventQuery(hipEvent_t event) {
  return call([&] { return if_recorded(event, query); });
}

GANTRY_HIP_EXPORT hipError_t hipEventSynchronize(hipEvent_t event) {
  return call([&] { return if_recorded(event, gantry_event_synchronize); });
}

GANTRY_HIP_EXPORT hipError_t hipStreamWaitEvent(hipStream_t given, hipEvent_t event,
                                                unsigned flags) {
  return call([&] {
    Stream stream{};
    HIP_TRY(require(flags == 0));
    HIP_TRY(find_stream(given, stream));
    return if_recorded(event, [&](gantry_event_handle handle) {
      return gantry_stream_wait_event(stream.handle, handle);
    });
  });
}

GANTRY_HIP_EXPORT hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start,
                                                 hipEvent_t stop) {
  return call([&] {
    HIP_TRY(require(milliseconds != nullptr));
    std::shared_ptr<Recording> first;
    std::shared_ptr<Recording> second;
    HIP_TRY(find_recording(start, first));
    HIP_TRY(find_recording(stop, second));
    HIP_TRY(require(first && second && first->is_timed && second->is_timed, hipErrorInvalidHandle));
    HIP_TRY(query(second->handle));
    HIP_TRY(query(first->handle));
    int64_t nanoseconds = 0;
    HIP_TRY(as_hip(gantry_event_get_elapsed(first->handle, second->handle, &nanoseconds),
                   GANTRY_ERROR_INVALID_ARGUMENT, hipErrorInvalidHandle));
    *milliseconds = static_cast<float>(nanoseconds / 1e6);
    return hipSuccess;
  });
}

}  // namespace gantry::hip
