// Changes a SPIR-V module into the one that a driver is given. Pure functions.
#pragma once

#include "support/images/spirv/outline.h"

namespace gantry::opencl {

// Part of the module cache's key. Raise it with any change to what a driver is given for an image.
constexpr int kRewritingVersion = 1;

// Its one parameter points to a 64-bit word for each of the outline's variables.
constexpr const char* kListVariables = "__gantry_list_variables";

// What stands for SPIR-V's clock. The cycles are the processor's, by LLVM's intrinsic, which PoCL
// lets a module import.
enum class Clock { kDrivers, kCycles, kNone };

struct Changes {
  // Calls of these give an undefined value instead, as does Clock::kNone. The driver can then build
  // the module, for the sake of the kernels that do not come to them.
  std::set<spirv::Id> uncalled;
  Clock clock = Clock::kDrivers;
  // As its source language, where LLVM's back end says OpenCL C++.
  bool claims_opencl_c = false;
  // Functions that the driver must inline, and kernels that it is not to vectorise.
  std::set<spirv::Id> inlined;
  std::set<spirv::Id> scalar;
  // Kernels that are to start with a barrier.
  std::set<spirv::Id> with_barrier;
  // By function, the locals that are to be read at its start and at each of its ends.
  std::map<spirv::Id, std::set<spirv::Id>> touched_locals;
  // Adds kListVariables, which stores the variables' addresses. OpenCL has no call for them.
  bool lists_variables = false;
  // Unless it is 0, the variable that holds the device runtime's Environment. A store to address 0
  // then sets OutputBuffer::has_trapped instead.
  spirv::Id environment = 0;
};

Result<std::vector<uint32_t>> rewrite(Bytes module, const spirv::Outline& outline,
                                      const Changes& changes);

}  // namespace gantry::opencl
