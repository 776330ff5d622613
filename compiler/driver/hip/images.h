// Runs the tools that make a bundle of images out of HIP kernels' bitcode.
#pragma once

#include "compiler/client/compilation.h"
#include "compiler/driver/kernels/back_end.h"

namespace gantry::cc::hip {

// Stands for a tool's failure, of which the tool has told the user itself.
Status tool_failed();
bool is_tool_failure(const Status& status);

// Its diagnostics go to ours. With `shows`, so does the command.
Status run_tool(const Arguments& command, bool shows = false);

// `inputs` are bitcode, or archives of it.
Result<compiler::Compilation> make_image(const BackEnd& back_end, const Arguments& inputs,
                                         const BackEndOptions& options,
                                         const TemporaryFolder& folder, bool shows = false);

}  // namespace gantry::cc::hip
