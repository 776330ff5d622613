// What the host can tell of the grid that a target region wants.
#pragma once

#include "compiler/flang/ir/fir_code.h"

namespace gantry::flang {

struct Launch {
  Launch(FirCode& host, omp::TargetOp target);

  // Words, or null for what is left to libomptarget.
  Value teams;
  Value threads;
  Value trip_count;
  // Words, as in FortranConstruct.
  Value private_bytes_per_team;
  Value private_bytes_per_thread;

  // As in kKernel.
  bool shares_loop_among_threads = false;
  int32_t most_threads = -1;
};

}  // namespace gantry::flang
