// Starts a program on the HSA simulator.
#include "simulators/hsa/platform.h"
#include "simulators/hsa/rules.h"
#include "utils/gantry-sim/simulator.h"

namespace gantry::sim {
namespace {

constexpr const char* kOldRocrVariable = "OLD_ROCR";

constexpr std::array kOwnOptions{
    OwnOption{"--apu", hsa::kApuVariable, "Be an APU, whose memory the host can touch (gfx942)"},
    OwnOption{"--no-peer-access", hsa::kNoPeerAccessVariable,
              "Keep each GPU out of the others' memory"},
    OwnOption{"--old-rocr", kOldRocrVariable,
              "Be ROCr 5.2, without the newer calls and attributes"},
    OwnOption{"--generic-isa", hsa::kGenericIsaVariable, "List a chip's generic ISA after its own"},
    OwnOption{"--compute-units", hsa::kComputeUnitsVariable,
              "Compute units of each GPU (default 4)", hsa::kMaxComputeUnits},
    OwnOption{"--memory", hsa::kMemoryVariable, "MiB of memory of each GPU (default 4096)",
              hsa::kMaxMemoryMiB},
};

constexpr std::array<std::string_view, 2> kEventsThatCanFail{"copy", "dispatch"};

Status prepare(const Options& options, const std::filesystem::path& folder) {
  GANTRY_TRY(hsa::Platform::read(options).take_status());
  bool is_old = hsa::kEnvironment.text(kOldRocrVariable) == "1";
  std::filesystem::path library = (is_old ? folder / "rocr-5.2" : folder) / "libhsa-runtime64.so.1";
  if (!std::filesystem::exists(library)) {
    return error(GANTRY_ERROR_NOT_FOUND, "{} is missing; build it first", library.string());
  }
  GANTRY_TRY(check_failures(options.failures, library, kEventsThatCanFail));
  return prepend_to_path("LD_LIBRARY_PATH", library.parent_path());
}

}  // namespace

const Simulator& amdgpu_simulator() {
  static const Simulator kSimulator{
      .name = "amdgpu",
      .summary = "AMD GPUs, behind a stand-in for the HSA runtime. HSA_XNACK=1 turns XNACK on.",
      .arch_help = "gfx90a (default), gfx942 or gfx1100; a list is given to the devices in turn",
      .environment = hsa::kEnvironment,
      .rules = hsa::kRules,
      .own_options = kOwnOptions,
      .prepare = prepare};
  return kSimulator;
}

}  // namespace gantry::sim
