// What a plugin's `init` receives: this process's log and settings.
#pragma once

#include <atomic>

#include "gantry/plugin.h"

namespace gantry {

const gantry_services* plugin_services();

// What `vendor_loads` and `process_ends` do. Any thread may set them.
inline constinit std::atomic<void (*)(bool)> when_a_vendor_loads = nullptr;
inline constinit std::atomic<void (*)()> when_a_vendor_ends = nullptr;

}  // namespace gantry
