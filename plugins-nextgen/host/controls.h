// Keeps a region's omp_set_* calls from reaching the host.
//
// A region runs on the thread that meets it, or on one that later regions share, so libomp has one
// set of control variables for both. They are saved when a region first changes one, which costs
// other regions nothing.
#pragma once

#include <cstdint>
#include <string_view>

namespace gantry::host {

// What an image should call instead of that routine, or zero if it sets no control variable.
uintptr_t guarded_setter(std::string_view name);

// For the thread that has just run a region.
void restore_controls();

}  // namespace gantry::host
