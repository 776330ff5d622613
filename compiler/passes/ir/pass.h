// What a pass works on, and how it gets the name by which pipeline.h calls it.
#pragma once

#include <functional>
#include <map>

#include "compiler/client/compilation.h"
#include "compiler/passes/ir/ir.h"
#include "compiler/passes/job.h"

namespace gantry::passes {

// The state of one run of the pipeline.
struct Unit {
  const Job& job;
  std::unique_ptr<llvm::Module> module;  // a pass may replace it
  // The job's, and those that the link's machine code refers to.
  std::set<std::string> required_symbols;
  compiler::Manifest manifest;  // what the launch of a CUDA or HIP kernel has to know
};

using Pass = std::function<Status(Unit&)>;

inline std::map<std::string_view, Pass>& registered_passes() {
  static std::map<std::string_view, Pass> passes;
  return passes;
}

template <class Outcome, class Subject>
bool register_pass(std::string_view name, Outcome (*function)(Subject&)) {
  registered_passes()[name] = [function](Unit& unit) -> Status {
    Subject& subject = std::get<Subject&>(std::tie(unit, *unit.module));
    if constexpr (std::is_void_v<Outcome>) {
      function(subject);
      return {};
    } else {
      return function(subject);
    }
  };
  return true;
}

}  // namespace gantry::passes

// `function` takes an llvm::Module& or a Unit&. It returns nothing, or a Status if it can refuse.
#define GANTRY_PASS(name, function) \
  [[maybe_unused]] const bool function##_is_registered = register_pass(name, function)
