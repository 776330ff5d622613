#include "libomptarget/diagnostics/stop_program.h"

#include <cstdio>
#include <cstdlib>

#include "libomptarget/abi/source_names.h"
#include "runtime/process/exit.h"
#include "support/log.h"

namespace gantry {
namespace {

// Not if another thread holds it, which may itself be waiting for the device.
void flush_output() {
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
}

}  // namespace

void stop_program(const abi::Ident* where, std::string_view message) {
  // The failure may only mean that the vendor has gone, and then the process is about to end.
  wait_while_closed();
  flush_output();
  const std::string location = describe_location(where);
  if (location.empty()) {
    log_always(GANTRY_LOG_ERROR, "{}\n(build with -g to see names and source lines)", message);
  } else {
    log_always(GANTRY_LOG_ERROR, "{}: {}", location, message);
  }
  std::fflush(stderr);
  std::abort();
}

void stop_program_with_broken_heap(const char* message) {
  flush_output();
  std::fprintf(stderr, "gantry: error: %s\n", message);
  std::fflush(stderr);
  std::abort();
}

}  // namespace gantry
