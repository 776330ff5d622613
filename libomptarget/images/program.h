// What one executable or shared object has registered: its images, kernels and variables.
//
// Immutable once read, so any thread may use it. The images stay in the object's own memory.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "gantry/plugin.h"
#include "libomptarget/abi/records.h"
#include "support/address_range.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

struct Program {
  struct Variable {
    AddressRange host;
    std::string name;
  };

  static Result<Program> read(const abi::Descriptor& descriptor);

  bool requires_unified_memory() const {
    return (requirements & abi::kRequiresUnifiedSharedMemory) != 0;
  }
  // What a device must offer to run it.
  uint32_t needed_features() const {
    return requires_unified_memory() ? GANTRY_FEATURE_REACHES_HOST_MEMORY : 0;
  }
  // The lowest that overlaps `range`, or null.
  const Variable* find_variable_in(AddressRange range) const;
  // "sm_90, gfx90a", with the reason for any image that can run nowhere.
  std::string describe_images() const;

  const abi::Descriptor* descriptor;
  AddressRange extent;  // of the object in memory
  bool is_executable = false;
  std::vector<Bytes> images;
  std::unordered_map<const void*, std::string> kernels;  // by the key that a launch passes
  std::vector<Variable> variables;                       // by address
  // The host's address, by the name of the image's variable that points to the device's version.
  std::unordered_map<std::string, uintptr_t> indirect_functions;
  // Tables of functions, each under the name of the image's pointer to the device's table.
  std::vector<Variable> indirect_tables;
  uint64_t requirements = 0;
};

}  // namespace gantry
