// The observer that tells an OMPT tool of devices, constructs and memory routines.
#pragma once

namespace gantry {

// Called once, as the runtime starts. It does nothing unless libomp has started a tool.
// `host_number` gives the host's device number.
void connect_ompt_tool(int (*host_number)());
// Whether there is a tool, and it has asked to hear of constructs. Any thread may ask.
bool ompt_tool_watches_devices();
// The tool's data for the current task, or null if there is no tool. Any of libomp's threads may
// ask.
void* current_ompt_task();

}  // namespace gantry
