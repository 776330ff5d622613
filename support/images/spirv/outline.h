// The kernels, functions and exported variables of a SPIR-V module. Nothing here trusts the module.
//
// Any thread may call anything here.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/status.h"

namespace gantry::spirv {

using Id = uint32_t;

struct Outline {
  // SPIR-V has no variable for dynamic shared memory. A kernel that uses it takes a pointer to
  // work-group memory after its other parameters.
  struct Parameter {
    enum Kind { kValue, kPointer, kSharedMemory };

    Kind kind;
    uint64_t bytes;
  };

  struct Function {
    std::string name;  // empty if the module has none for it
    std::vector<Parameter> parameters;
    std::set<Id> callees;
    uint64_t instructions = 0;
    uint64_t private_bytes = 0;  // of its own locals
    // The locals that it does more with than load and store, so that they stay in memory.
    std::set<Id> addressed_locals;
    bool reads_clock = false;
    bool has_barrier = false;
    bool names_shared_variable = false;  // or has a literal that looks like one's id

    bool takes_shared_memory() const {
      return !parameters.empty() && parameters.back().kind == Parameter::kSharedMemory;
    }
  };

  struct Variable {
    std::string name;
    Id id;
    uint64_t bytes;
  };

  static Result<Outline> read(Bytes module);

  // The function itself, and all that it may call, directly or not.
  std::set<Id> reached_from(Id function) const;
  // At least one function of every cycle of calls.
  std::set<Id> recursive_functions() const;

  std::map<Id, Function> functions;  // every kernel and callee is here
  std::map<std::string, Id, std::less<>> kernels;
  std::vector<Variable> variables;
  uint32_t largest_alignment = 1;  // of a variable that may change, and is not a local
};

}  // namespace gantry::spirv
