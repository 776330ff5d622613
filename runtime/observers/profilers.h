// The trace, the summary and NVTX's ranges. Each function is called once, as the runtime starts or
// ends, and does nothing unless its profiler was asked for.
#pragma once

namespace gantry {

// LIBOMPTARGET_PROFILE.
void start_timeline();
void finish_timeline();
// GANTRY_SUMMARY.
void start_summary();
void print_summary();
// NVTX_INJECTION64_PATH, which a tool such as Nsight sets.
void start_ranges();

}  // namespace gantry
