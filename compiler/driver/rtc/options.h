// The options of a run-time compilation, in clang's spelling or NVRTC's, sorted by who takes them.
//
// Only known options pass. Any other might name an output, or an input that the cache cannot see.
#pragma once

#include <span>

#include "compiler/driver/kernels/back_end.h"

namespace gantry::rtc {

struct Options {
  std::string macros;  // as #define and #undef lines
  std::vector<std::string> include_folders;
  bool line_tables = false;
  Arguments front_end;  // with the folders too
  Arguments amd;        // for the front end
  cc::BackEndOptions back_end;
};

// Whether the next argument is this option's value, as after a bare -I.
bool takes_next_argument(std::string_view option);

Result<Options> parse_options(std::span<const std::string> given);

}  // namespace gantry::rtc
