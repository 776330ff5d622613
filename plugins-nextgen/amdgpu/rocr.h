// ROCr, AMD's HSA runtime, opened at run time. `rocr` is written only by bind_rocr, which no other
// call overlaps.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <vector>

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::amdgpu {

// What later releases added to the headers of ROCm 5.2. An older library refuses the attributes.
constexpr int kAgentInfoMemoryAvailable = 0xA015;
constexpr int kAgentInfoTimestampFrequency = 0xA016;
constexpr int kAgentInfoNearestCpu = 0xA113;
constexpr int kAgentInfoMemoryProperties = 0xA114;
// HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU is spelt as a mask, but ROCr uses it as the bit's number.
constexpr int kMemoryPropertyApuBit = 1;
constexpr int kHardwareExceptionEvent = 1;
template <class EngineBit>  // an enumeration there, and its underlying type here
using CopyOnEngine = hsa_status_t(void* to, hsa_agent_t to_agent, const void* from,
                                  hsa_agent_t from_agent, size_t bytes, uint32_t dependency_count,
                                  const hsa_signal_t* dependencies, hsa_signal_t completion,
                                  EngineBit engine, bool force_sdma);
using CopyEngineStatus = hsa_status_t(hsa_agent_t to_agent, hsa_agent_t from_agent,
                                      uint32_t* idle_engine_bits);

struct Rocr {
// NOLINTBEGIN(bugprone-macro-parentheses): they declare `name`.
#define REQUIRED(name) decltype(::name)* name;
#define OPTIONAL(name, type) type* name;
// NOLINTEND(bugprone-macro-parentheses)
#include "plugins-nextgen/amdgpu/rocr.def"
#undef REQUIRED
#undef OPTIONAL
};

extern Rocr rocr;

// Loads the library without starting it. Fails with GANTRY_ERROR_UNAVAILABLE.
Status bind_rocr();

// As in "HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception (0x1016)".
std::string describe(hsa_status_t status);
Status describe_failure(hsa_status_t status, const char* call);

inline Status check(hsa_status_t status, const char* call) {
  return status == HSA_STATUS_SUCCESS ? Status() : describe_failure(status, call);
}

// For clean-up, where a failure has nobody to go to.
void warn_if_failed(const Status& status);

// A callback for HSA's iterators, whose data is a std::vector<Handle>.
template <class Handle>
hsa_status_t collect(Handle handle, void* handles) {
  static_cast<std::vector<Handle>*>(handles)->push_back(handle);
  return HSA_STATUS_SUCCESS;
}

// `attribute` comes from HSA's list or from AMD's, which are different types.
Status agent_info(hsa_agent_t agent, int attribute, void* value);

}  // namespace gantry::amdgpu

// Calls a function of ROCr, and gives a Status that names it.
#define ROCR_CALL(name, ...) \
  ::gantry::amdgpu::check(::gantry::amdgpu::rocr.name(__VA_ARGS__), #name)
