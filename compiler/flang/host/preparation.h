// Brings the constructs of device code, as flang's lowering has left them, into the few forms that
// the later steps know, and refuses what they do not.
#pragma once

#include <flang/Frontend/CodeGenOptions.h>

#include "compiler/flang/ir/code.h"

namespace gantry::flang {

using DoConcurrent = Fortran::frontend::CodeGenOptions::DoConcurrentMappingKind;

// It also runs those of flang's own passes for OpenMP that the host's code needs.
mlir::LogicalResult prepare_constructs(ModuleOp module, DoConcurrent mapping);

}  // namespace gantry::flang
