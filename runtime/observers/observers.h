// The three kinds of profiler. Each function is called once, as the runtime starts, and does
// nothing unless its profiler was asked for.
#pragma once

namespace gantry {

// LIBOMPTARGET_PROFILE.
void start_timeline();
// GANTRY_SUMMARY.
void start_summary();
// An OMPT tool that libomp has started. `host_number` gives the host's device number.
void connect_ompt_tool(int (*host_number)());

// The tool's data for the current task, or null if there is no tool. Any of libomp's threads may
// ask.
void* current_ompt_task();

}  // namespace gantry
