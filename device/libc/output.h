// The runtime's own messages. Any thread may call this.
#pragma once

namespace gantry::device {

// Writes a line to the host's standard error, and lets the kernel go on.
void warn(const char* message);

}  // namespace gantry::device
