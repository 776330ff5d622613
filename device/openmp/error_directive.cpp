// The error directive, with at(execution).
#include "device/libc/failure.h"
#include "device/libc/output.h"

namespace gantry::device {

extern "C" void __kmpc_error(Ident*, int32_t severity, const char* message) {
  constexpr int32_t kWarning = 1;
  message = message != nullptr ? message : "an error directive was reached";
  if (severity != kWarning) {
    fail(message);
  }
  warn(message);
}

}  // namespace gantry::device
