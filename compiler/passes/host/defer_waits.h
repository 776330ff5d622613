// Puts off the wait for a construct for as long as nothing could tell.
//
// A construct that another may follow gets a call of __tgt_defer_next before it, which lets the
// runtime return while the device is at work. Whatever could then tell gets a call of
// __tgt_finish_deferred before it. So no code but this module's ever runs while work is unfinished.
//
// Both references are weak, and an object still works with a library that has neither.
#pragma once

#include "compiler/passes/host/effects.h"

namespace gantry::host {

// False if it has changed nothing. A module that has been through it is left alone.
bool defer_waits(llvm::Module& module, Effects::Libraries libraries);

}  // namespace gantry::host
