// Runs a task at once if no parallel region encloses it.
//
// In a teams region, libomp 19 reserves each team's threads, and so takes its tasks for ones to
// queue. But it makes the queues only when a parallel region starts, and crashes without them.
// No other thread could run such a task anyway.
#pragma once

#include <cstdint>
#include <string_view>

namespace gantry::host {

// What an image should call instead of that function of libomp's, or zero if it makes no task.
uintptr_t guarded_task_maker(std::string_view name);

}  // namespace gantry::host
