// The trace and the summary. Each function is called once, as the runtime starts or ends, and does
// nothing unless its profiler was asked for.
#pragma once

namespace gantry {

// LIBOMPTARGET_PROFILE.
void start_timeline();
void finish_timeline();
// GANTRY_SUMMARY.
void start_summary();
void print_summary();

}  // namespace gantry
