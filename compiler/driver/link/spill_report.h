// What the back ends say of spilled registers, and the link's warnings about them.
#pragma once

#include "compiler/driver/link/link_request.h"
#include "support/images/spills.h"

namespace gantry::cc {

struct SpillReport {
  // From what `ptxas -v` wrote. In a whole program each kernel has its own copy of what it calls.
  static SpillReport from_ptxas(std::string_view messages, bool is_whole_program);
  // Empty if that is no AMD code object.
  static SpillReport from_code_object(Bytes image);

  // Writes to standard error.
  void warn(const LinkRequest& request) const;

  SpillsByKernel kernels;    // only those that have private memory
  SpillsByKernel functions;  // those that spill, where it is not known which kernels call them
  std::map<std::string, uint32_t> registers;  // of each kernel, from ptxas
};

// What ptxas would have written without -v.
std::string without_information(std::string_view ptxas_messages);

}  // namespace gantry::cc
