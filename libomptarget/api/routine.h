// What the files of this folder share. Each holds exported functions, which only translate
// arguments and results.
#pragma once

#include "libomptarget/devices/registry.h"
#include "runtime/observers/activity.h"
#include "runtime/process/export.h"
#include "support/log.h"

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

}  // namespace gantry
