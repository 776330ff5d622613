// Keeps the vendors' libraries alive for the program's destructor functions.
//
// A library's static destructors are exit handlers, and exit() runs those before any destructor
// function. So the handlers of the libraries that a plugin loads as it starts are put off.
// The child of a fork runs none of them: they may wait for threads that only the parent has.
#pragma once

namespace gantry {

// Said before and after a plugin loads such libraries, by the thread that holds the loader's lock.
void note_vendor_loading(bool is_loading);

// For the exiting thread, once no other can reach a vendor.
void run_vendor_handlers();

}  // namespace gantry
