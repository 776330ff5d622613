// OpenMP tasks that the runtime itself creates, as children of the caller's current task.
#pragma once

#include <functional>
#include <span>

#include "libomptarget/base/abi.h"

namespace gantry {

// Runs `work` in a deferred task that has these dependences.
void spawn_task(std::span<abi::Dependence> dependences, std::function<void()> work);

// Returns when a task with these dependences could start.
void await_dependences(std::span<abi::Dependence> dependences);

}  // namespace gantry
