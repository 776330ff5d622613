// Takes `nowait` constructs away from libomp's helper threads, where they are generated.
//
// The compiler makes such a construct a task of libomp's, and calls us only when that task runs.
// libomp tells nobody of new tasks, short of a tool that would slow them all. So the program's
// calls that generate or await tasks are bound to functions here, which pass host tasks on.
#pragma once

namespace gantry {

// Called once, as the runtime starts, with the loader's lock.
void intercept_tasks();

}  // namespace gantry
