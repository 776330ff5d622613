// What Fortran's output calls: from kernels on the CPU device, and from the program's host code.
#include "device/interface/fortran_output.h"

#include <bit>
#include <memory>

#include "plugins-nextgen/common/output/fortran_units.h"
#include "runtime/process/export.h"

namespace gantry::device {

GANTRY_EXPORT uint64_t __tgt_fortran_begin() {
  return as_address(new FortranStatement);
}

GANTRY_EXPORT void __tgt_fortran_add(uint64_t statement, uint64_t item, const void* data,
                                     uint64_t bytes) {
  static_cast<FortranStatement*>(as_pointer(statement))
      ->add(std::bit_cast<FortranItem>(item), as_bytes(data, bytes));
}

GANTRY_EXPORT int32_t __tgt_fortran_end(uint64_t statement, bool /*waits*/) {
  const std::unique_ptr<FortranStatement> whole(
      static_cast<FortranStatement*>(as_pointer(statement)));
  return FortranUnits::instance().run(std::move(*whole));
}

GANTRY_EXPORT void __tgt_fortran_add_library(FortranLibrary library) {
  FortranUnits::instance().add_library(library);
}

GANTRY_EXPORT void __tgt_fortran_remove_library(FortranLibrary library) {
  FortranUnits::instance().remove_library(library);
}

GANTRY_EXPORT void __tgt_fortran_hold_unit(int32_t unit, FortranLibrary library) {
  FortranUnits::instance().hold(unit, library);
}

GANTRY_EXPORT void __tgt_fortran_release_unit(int32_t unit) {
  FortranUnits::instance().release(unit);
}

}  // namespace gantry::device
