// Lowers a loop together with the constructs that it is bound to: distribute, do, simd, taskloop.
#pragma once

#include "compiler/flang/device/flow.h"

namespace gantry::flang {

void lower_loop(omp::LoopNestOp nest, Runtime runtime);

// False if the barrier at the end of the parallel region follows at once.
bool needs_own_barrier(Operation* worksharing);

}  // namespace gantry::flang
