// Keeps exit handlers from the C library, so that a plugin chooses when they run. exit() would run
// them while the program's older static objects, and its destructor functions, may still offload.
//
// Each plugin has a list of its own. Any thread may call anything here.
#pragma once

#include "support/address_range.h"

namespace gantry {

// Stands in for __cxa_atexit. `object` is an address inside the object that registers the handler.
int keep_exit_handler(void (*function)(void*), void* argument, void* object);

// Runs and forgets, newest first, the handlers of the objects that lie there.
void run_exit_handlers(AddressRange objects = {0, UINTPTR_MAX});

}  // namespace gantry
