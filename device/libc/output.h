// What the runtime itself sends to the host. Any thread may call anything here.
#pragma once

#include "device/base/base.h"

namespace gantry::device {

// Writes a line to the host's standard error, and lets the kernel go on.
void warn(const char* message);
// A record of the two parts, which the host tells from text by its first word.
void send_record(const void* head, uint64_t head_bytes, const void* rest, uint64_t rest_bytes);

extern "C" uint64_t __llvm_omp_host_call(void* function, void* argument, size_t bytes);

}  // namespace gantry::device
