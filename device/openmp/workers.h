// A generic kernel's workers: the threads that wait for its main thread to reach a parallel region.
//
// The link writes their loop, which calls each region directly. A round of it is a block barrier,
// the region, and another block barrier.
#pragma once

#include "device/openmp/kernel.h"

namespace gantry::device {

// For the main thread, at the kernel's end.
void dismiss_workers();

}  // namespace gantry::device
