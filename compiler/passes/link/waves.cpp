#include "compiler/passes/link/waves.h"

#include <llvm/Support/CommandLine.h>

#include "support/images/amdgpu/code_object.h"
#include "support/images/spills.h"

namespace gantry::passes {
namespace {

constexpr const char* kWavesAttribute = "amdgpu-waves-per-eu";
constexpr uint32_t kRegistersOfFourWaves = 128;

// The private memory that each had with no limit.
using LimitedKernels = std::map<std::string, uint32_t>;

Result<std::string> emit_with(const LimitedKernels& limited, const llvm::Module& original,
                              const Job& job) {
  const std::unique_ptr<llvm::Module> module = llvm::CloneModule(original);
  for (const auto& [name, private_bytes] : limited) {
    module->getFunction(name)->addFnAttr(kWavesAttribute, "4");
  }
  return emit(*module, job);
}

// An object that the plugin could not read is for the plugin to refuse.
std::vector<amdgpu::KernelMetadata> kernels_in(const std::string& object) {
  const auto code = amdgpu::CodeObject::read_metadata(as_bytes(object.data(), object.size()));
  return code.ok() ? code->kernels : std::vector<amdgpu::KernelMetadata>();
}

// Waves of 32 have registers enough for four in any case.
bool is_crowded(const amdgpu::KernelMetadata& kernel) {
  return kernel.wave_size == 64 && kernel.vector_registers > kRegistersOfFourWaves;
}

}  // namespace

Result<std::string> emit_for_four_waves(const llvm::Module& module, const Job& job) {
  LimitedKernels limited;
  GANTRY_ASSIGN(std::string unlimited, emit_with(limited, module, job));
  for (const amdgpu::KernelMetadata& kernel : kernels_in(unlimited)) {
    const llvm::Function* function = module.getFunction(kernel.name);
    if (is_crowded(kernel) && function != nullptr && !function->hasFnAttribute(kWavesAttribute)) {
      limited[kernel.name] = kernel.private_bytes;
    }
  }
  while (!limited.empty()) {
    // The scheduler's usual estimate of the registers in use is too rough to stay within a limit.
    llvm::cl::getRegisteredOptions().lookup("amdgpu-use-amdgpu-trackers")->addOccurrence(0, "", "");
    GANTRY_ASSIGN(std::string object, emit_with(limited, module, job));
    const size_t tried = limited.size();
    for (const amdgpu::KernelMetadata& kernel : kernels_in(object)) {
      const auto found = limited.find(kernel.name);
      if (found != limited.end() &&
          (is_crowded(kernel) || kernel.private_bytes >= found->second + kHeavySpillBytes)) {
        limited.erase(found);
      }
    }
    if (limited.size() == tried) {
      return object;
    }
  }
  return unlimited;
}

}  // namespace gantry::passes
