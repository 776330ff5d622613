// Carries the items of Fortran's output statements to the host.
#include "device/interface/fortran_output.h"

#include "device/libc/output.h"

namespace gantry::device {

extern "C" {

uint64_t __tgt_fortran_begin() {
  return atomic_add<Scope::kDevice>(&device_counters().fortran_statements, uint64_t{1});
}

[[gnu::noinline]] void __tgt_fortran_add(uint64_t statement, uint64_t item, const void* data,
                                         uint64_t bytes) {
  const FortranRecord record = {FortranRecord::kSignature, statement,
                                __builtin_bit_cast(FortranItem, item), bytes};
  send_record(&record, sizeof record, data, bytes != FortranRecord::kEnd ? bytes : 0);
}

int32_t __tgt_fortran_end(uint64_t statement, bool waits) {
  if (waits) {
    return __llvm_omp_host_call(reinterpret_cast<void*>(FortranRecord::kEndingCall), &statement,
                                sizeof statement);
  }
  __tgt_fortran_add(statement, 0, nullptr, FortranRecord::kEnd);
  return 0;
}

}  // extern "C"
}  // namespace gantry::device
