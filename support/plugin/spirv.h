// What the plugins that run SPIR-V have in common. Any thread may call anything here.
#pragma once

#include "gantry/plugin.h"
#include "support/images/spirv/program.h"

namespace gantry::spirv {

// Clang compiles reductions for warps of this width, so the device runtime makes its own out of
// sub-groups, whose width is the choice of the driver's compiler.
constexpr uint32_t kWarpSize = 64;
// The most in a block that the device runtime has room for.
constexpr uint32_t kMostThreads = 1024;

// By gantry_module_phase. The link writes them.
constexpr const char* kPhaseKernels[] = {"__gantry_construct", "__gantry_destruct"};

// The slot `module_phase_kernel`, for a plugin whose slot `kernel_get` is given.
template <auto kKernelGet>
Status module_phase_kernel(gantry_module* module, gantry_module_phase phase,
                           gantry_kernel** kernel) {
  *kernel = nullptr;
  gantry_kernel_attributes attributes{};
  Status found = kKernelGet(module, kPhaseKernels[phase], kernel, &attributes);
  return found.is(GANTRY_ERROR_NOT_FOUND) ? Status() : std::move(found);
}

// For `image_match`, of a program that is not native.
uint32_t match_score(const Program& program, const Support& device);

// Logs what the driver's compiler has said. If `built` is a refusal, gives it with all that might
// explain it.
Status report_build(const Status& built, const Program& program, const Support& device,
                    std::string_view flags, std::string_view build_log);

// Neither specification obliges a driver to catch a launch that asks for too much.
Status check_shared_memory(const gantry_launch& launch, std::string_view kernel_name,
                           const gantry_kernel_attributes& kernel, uint64_t device_bytes);

}  // namespace gantry::spirv
