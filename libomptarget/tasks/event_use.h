// Whether the program uses events of OpenMP work, for which the order of that work must be kept.
//
// Any thread may call anything here.
#pragma once

namespace gantry {

// For the executable or library that holds `address`, as it registers.
void check_for_event_use(const void* address);

// Comes before each use of the order. If earlier tasks may have no token, as at a first call that
// is made through dlsym, it waits for the current task's children.
void require_work_order();

}  // namespace gantry
