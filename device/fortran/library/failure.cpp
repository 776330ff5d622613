// Fatal errors on a GPU. The CPU device has flang's own.
#include "device/fortran/library/memory.h"

namespace gantry::device::fortran {

extern "C" {

[[noreturn]] void __gantry_fail(const char* message);

void _FortranAReportFatalUserError(const char* message, File, Line) {
  __gantry_fail(message);
}

[[noreturn]] void _FortranAAbort() {
  __gantry_fail("abort was called");
}

}  // extern "C"
}  // namespace gantry::device::fortran
