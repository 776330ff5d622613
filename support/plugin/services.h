// What a plugin's `init` receives: this process's log and settings.
#pragma once

#include <atomic>
#include <functional>

#include "gantry/plugin.h"

namespace gantry {

const gantry_services* plugin_services();

// What `vendor_loads` and `process_ends` do. Any thread may set them.
inline constinit std::atomic<void (*)(bool)> when_a_vendor_loads = nullptr;
inline constinit std::atomic<void (*)()> when_a_vendor_ends = nullptr;
// How `under_loader_lock` gets the lock. A tool, where no constructor offloads, sets none.
inline constinit std::atomic<void (*)(const std::function<void()>&)> loader_locker = nullptr;

}  // namespace gantry
