// What the files of this folder share. Each holds exported functions, which only translate
// arguments and results. exports.map lists them.
#pragma once

#include "libomptarget/observers/activity.h"
#include "libomptarget/runtime.h"
#include "support/log.h"

#define GANTRY_EXPORT extern "C" [[gnu::visibility("default")]]

namespace gantry {

constexpr int kRoutineSucceeded = 0;
constexpr int kRoutineFailed = -1;

// A routine reports its failure and returns; it never stops the program.
inline int outcome(const char* routine, const Status& status) {
  if (status.ok()) {
    return kRoutineSucceeded;
  }
  log(GANTRY_LOG_ERROR, "{}: {}", routine, status.message());
  return kRoutineFailed;
}

template <class T>
T value_or_report(const char* routine, const Result<T>& result) {
  return outcome(routine, result.status()) == kRoutineSucceeded ? *result : T{};
}

inline Operation::Place place_on(const TargetDevice* target, uintptr_t address) {
  return {target != nullptr ? &target->device.handle() : nullptr, address};
}

// Names the device, or the host, in a failure.
inline Status on_device(const TargetDevice* target, Status status) {
  if (status.ok()) {
    return status;
  }
  return status.within(target != nullptr ? target->device.handle().describe() : "the host");
}

}  // namespace gantry
