// All that the runtime asks of the layer above it. libomptarget/api/front_end.cpp defines these.
//
// OpenMP shares its library and its threads with the runtime, so it has a part in starting, waiting
// and exiting. A front end that only calls gantry.h needs none of this.
#pragma once

#include <functional>

#include "support/spin.h"
#include "support/status.h"

namespace gantry::front_end {

// Called once, with the loader's lock, before any device has a number.
void start();
// The devices below `count` have numbers. Any thread may call it, and with a count that it has
// seen.
void adopt_devices(int count);

// Returns once `is_over(timeout)`. The wait may depend on work that the front end has left for the
// calling thread to do. Any thread may call it, while it holds no lock.
Status wait(const std::function<Result<bool>(Duration)>& is_over);

// Whether that code is the front end's, and so is not where the program has called us from.
bool owns_code(uintptr_t address);

// The exiting thread calls the first before a vendor's library goes away. It calls the second after
// the program's destructors, and before the profilers' reports.
void finish_own_work();
void end();

}  // namespace gantry::front_end
