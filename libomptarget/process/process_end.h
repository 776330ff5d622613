// What Gantry does during exit(), on the exiting thread.
//
// The order is: the program's handlers and static destructors; the unregistration of its images;
// the vendors' handlers; the destructor functions of the program and its libraries; ours; libomp's.
#pragma once

namespace gantry {

// Waits for the nowait constructs of serial code, as libomp would do too late. It does not if
// exit() was called by a signal handler or a kernel.
void finish_own_tasks();
// Called when devices have been numbered. Other threads are then kept out before the exit handlers
// of those devices' vendors run, and before libomp's destructor.
void guard_exit();

}  // namespace gantry
