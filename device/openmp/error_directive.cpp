// The error directive, with at(execution).
#include "device/libc/failure.h"
#include "device/libc/output.h"
#include "device/openmp/team.h"

namespace gantry::device {

extern "C" void __kmpc_error(Ident*, int32_t severity, const char* message) {
  constexpr int32_t kWarning = 1;
  message = message != nullptr ? message : "an error directive was reached";
  if (severity != kWarning) {
    fail(message);
  }
  // The optimiser lets every thread of a converted kernel make this call from serial code.
  if (!is_converted() || nesting_level() != 0 || thread_in_block() == 0) {
    warn(message);
  }
}

}  // namespace gantry::device
