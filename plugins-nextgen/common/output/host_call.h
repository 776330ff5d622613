// Runs the host functions that kernels call. Calls with the same `answers` never overlap.
#pragma once

#include <cstdint>
#include <span>

#include "device/interface/host_calls.h"
#include "plugins-nextgen/common/output/fortran_records.h"

namespace gantry {

// Whether a record of the output ring is a whole call, and not text.
bool is_host_call(std::span<const uint64_t> record);
void answer_host_call(std::span<const uint64_t> record, device::HostAnswers& answers,
                      FortranRecords& fortran);

}  // namespace gantry
