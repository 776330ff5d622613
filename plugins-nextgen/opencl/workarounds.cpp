#include "plugins-nextgen/opencl/workarounds.h"

#include <algorithm>

#include "device/interface/records.h"
#include "plugins-nextgen/opencl/clock.h"
#include "plugins-nextgen/opencl/process.h"
#include "support/plugin/kernel_arguments.h"
#include "support/text.h"

namespace gantry::opencl {
namespace {

using spirv::Id;
using spirv::Outline;

bool reaches(const Outline& outline, Id function, bool Outline::Function::* property) {
  return std::ranges::any_of(outline.reached_from(function),
                             [&](Id id) { return outline.functions.at(id).*property; });
}

uint64_t sum_over(const Outline& outline, Id kernel, uint64_t Outline::Function::* figure) {
  uint64_t sum = 0;
  for (const Id id : outline.reached_from(kernel)) {
    sum += outline.functions.at(id).*figure;
  }
  return sum;
}

// Intel's CPU driver puts neighbouring threads in the lanes of a vector. But a target region's loop
// has teams of one there, and the driver takes minutes over the masks of a long kernel that waits.
std::set<Id> kernels_better_scalar(const Outline& outline) {
  constexpr size_t kMostInstructions = 2000;
  std::set<Id> kernels;
  for (const auto& [name, kernel] : outline.kernels) {
    const uint64_t instructions = sum_over(outline, kernel, &Outline::Function::instructions);
    if (is_target_region(name) || (instructions > kMostInstructions &&
                                   reaches(outline, kernel, &Outline::Function::has_barrier))) {
      kernels.insert(kernel);
    }
  }
  return kernels;
}

// Where a kernel has no barrier, the same driver tries to run only the threads that do not return
// at once. In doing so it can move a call from anywhere in the kernel to its start.
std::set<Id> kernels_with_calls_and_no_barrier(const Outline& outline) {
  std::set<Id> kernels;
  for (const auto& [name, kernel] : outline.kernels) {
    if (!outline.functions.at(kernel).callees.empty() &&
        !reaches(outline, kernel, &Outline::Function::has_barrier)) {
      kernels.insert(kernel);
    }
  }
  return kernels;
}

std::set<Id> functions_that_reach_shared_variables(const Outline& outline) {
  std::set<Id> functions;
  for (const auto& [id, function] : outline.functions) {
    if (reaches(outline, id, &Outline::Function::names_shared_variable)) {
      functions.insert(id);
    }
  }
  for (const auto& [name, kernel] : outline.kernels) {
    functions.erase(kernel);
  }
  return functions;
}

// PoCL gives each thread a copy of a local only if it sees that named on both sides of some
// barrier. It misses one that is reached through a stored pointer, or on later turns of a loop.
std::map<Id, std::set<Id>> locals_that_may_outlive_barriers(const Outline& outline) {
  std::map<Id, std::set<Id>> locals;
  for (const auto& [id, function] : outline.functions) {
    if (!function.addressed_locals.empty() &&
        reaches(outline, id, &Outline::Function::has_barrier)) {
      locals[id] = function.addressed_locals;
    }
  }
  return locals;
}

// Zero unless the module has version 1 of the device runtime, which is known by this record's size.
Id first_version_environment(const Outline& outline) {
  const auto found =
      std::ranges::find(outline.variables, device::kEnvironmentSymbol, &Outline::Variable::name);
  return found != outline.variables.end() && found->bytes == offsetof(device::Environment, counters)
             ? found->id
             : 0;
}

}  // namespace

Changes changes_for(const Hardware& device, const Outline& outline) {
  // SPIR-V forbids recursion, and our link leaves none. Given some, Intel's CPU driver miscompiles
  // even the kernels that do not come to it.
  Changes changes = {
      .uncalled = outline.recursive_functions(),
      .clock = clock_of(device),
      .lists_variables =
          device.driver->extensions.clGetDeviceGlobalVariablePointerINTEL == nullptr};
  if (device.kind == Hardware::kIntelCpu) {
    changes.scalar = kernels_better_scalar(outline);
    changes.with_barrier = kernels_with_calls_and_no_barrier(outline);
  }
  // PoCL gives each group a copy of a work-group variable only in a module from OpenCL C, and only
  // where the kernel itself names it. Otherwise the groups that run at once all use one.
  if (device.kind == Hardware::kPocl) {
    changes.claims_opencl_c = true;
    changes.inlined = functions_that_reach_shared_variables(outline);
    changes.touched_locals = locals_that_may_outlive_barriers(outline);
  }
  // Saved compilations of that version trap by a store to address 0, which would end this process.
  if (device.type == GANTRY_DEVICE_CPU) {
    changes.environment = first_version_environment(outline);
  }
  return changes;
}

Status check_variables(const Hardware& device, const Outline& outline) {
  if (device.kind == Hardware::kPocl && outline.largest_alignment > kDriversAlignment) {
    return error(GANTRY_ERROR_UNSUPPORTED,
                 "it has a variable that is aligned to {} bytes, and PoCL aligns one to at most {}",
                 outline.largest_alignment, kDriversAlignment);
  }
  return {};
}

uint32_t threads_that_fit(const Hardware& device, const Outline& outline, Id kernel) {
  // Half is left for what the driver's inlining copies, and for values that outlive a barrier.
  const uint64_t bytes = sum_over(outline, kernel, &Outline::Function::private_bytes);
  return device.kind == Hardware::kPocl ? pocl_stack_bytes() / 2 / std::max<uint64_t>(bytes, 1)
                                        : UINT32_MAX;
}

Status check_whole(const Outline& outline, const Changes& changes, Id kernel) {
  for (const Id id : outline.reached_from(kernel)) {
    const Outline::Function& function = outline.functions.at(id);
    if (changes.uncalled.contains(id)) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "the function {} is recursive, which OpenCL forbids; build the module with "
                   "Gantry's compilers, which turn recursion into a loop",
                   in_quotes(function.name));
    }
    if (changes.clock == Clock::kNone && function.reads_clock) {
      return {GANTRY_ERROR_UNSUPPORTED,
              "it reads the clock, as omp_get_wtime and clock do, and this OpenCL driver has none "
              "for kernels (cl_khr_kernel_clock)"};
    }
  }
  return {};
}

}  // namespace gantry::opencl
