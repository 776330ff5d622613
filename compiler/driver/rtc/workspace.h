// The temporary folder of one compilation, and the files that clang reads there.
#pragma once

#include "compiler/client/compilation.h"
#include "compiler/driver/temporary_folder.h"

namespace gantry::rtc {

using cc::read_text;

struct Workspace : cc::TemporaryFolder {
  // These two folders hold nothing else, so no #include finds a file of ours.
  std::string source() const { return path_of("source/kernels.cu"); }
  std::string headers() const { return path_of("headers"); }
  std::string macros() const { return path_of("macros.h"); }

  // Each file gets its own name back through #line, for diagnostics and __FILE__. The source is
  // followed by a variable __gantry_name_N for each name expression.
  Status write_inputs(const compiler::Request& request, std::string_view macros) const;
};

}  // namespace gantry::rtc
