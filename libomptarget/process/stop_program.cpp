#include "libomptarget/process/stop_program.h"

#include <cstdio>
#include <cstdlib>

#include "libomptarget/base/report.h"
#include "libomptarget/process/exit.h"

namespace gantry {

void stop_program(const abi::Ident* where, std::string_view message) {
  // The failure may only mean that the vendor has gone, and then the process is about to end.
  wait_while_closed();
  // Not if another thread holds it, which may itself be waiting for the device.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  const std::string location = describe_location(where);
  if (location.empty()) {
    log_always(GANTRY_LOG_ERROR, "{}\n(build with -g to see names and source lines)", message);
  } else {
    log_always(GANTRY_LOG_ERROR, "{}: {}", location, message);
  }
  std::fflush(stderr);
  std::abort();
}

}  // namespace gantry
