// Refuses a region whose task clang has overrun.
//
// Clang leaves no room in a task's record for a firstprivate variable-length array, but copies the
// array there, and tells nobody its size beforehand. It does so between the call that allocates the
// record and the same thread's next call for that task. Each thread guards its own newest record.
#pragma once

#include "libomptarget/abi/libomp.h"

namespace gantry {

// What to allocate for a record of `bytes` and its guard.
size_t guarded_bytes(size_t bytes);
// Gives `record` back.
abi::Task* guard_record(abi::Task* record, size_t bytes);
// Stops the program if the guard is broken. It must come before anything can free the record.
void check_guarded_record();

}  // namespace gantry
