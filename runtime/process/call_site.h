// Where the program has called us from, for routines, to which the compiler passes no source line.
//
// Any thread may ask, while it holds no lock of ours: the answer comes from the dynamic linker.
#pragma once

#include <string>

namespace gantry {

struct CallSite {
  // "at file.c:12, in solve", or without debug information "in solve (/bin/app+0x11c9)".
  std::string text;
  bool has_source_line = false;
};

// The innermost caller outside this library and libomp. It lasts as long as the process, even if
// its library is closed. Null unless GANTRY_CHECK is on, since it costs a walk of the stack.
const CallSite* checked_call_site();

}  // namespace gantry
