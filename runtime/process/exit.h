// What Gantry does during exit(). Its state is never destroyed, so all that needs care is that no
// other thread uses libomp or a vendor's library while that tears itself down.
//
//   kRunning    Any thread may offload, also while the program's exit handlers and destructors run.
//   kClosed     A vendor's library is about to go. Only the exiting thread may enter the runtime.
//   kReopened   The exit has stalled, so it must be waiting for a blocked thread. All go on.
//
// Any thread may call anything here.
#pragma once

namespace gantry {

enum class ExitPhase { kRunning, kClosed, kReopened };

ExitPhase exit_phase();
bool is_closed_to_this_thread();
void wait_while_closed();

// Called once, as the runtime starts. From then on, it closes before a vendor's library goes.
void guard_exit();
// For the exiting thread. It gives the others a second to leave the runtime.
void close_runtime();

}  // namespace gantry
