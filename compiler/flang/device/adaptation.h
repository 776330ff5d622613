// Changes the FIR of device code, which flang lowered as for the host, to suit one device.
#pragma once

#include <flang/Frontend/TargetOptions.h>

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

void adapt_for_gpu(ModuleOp module, const Fortran::frontend::TargetOptions& options);

}  // namespace gantry::flang
