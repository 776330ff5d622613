// Starts a program on the HSA simulator.
#include "simulators/hsa/platform.h"
#include "simulators/hsa/rules.h"
#include "utils/gantry-sim/simulator.h"
#include "utils/gantry-sim/vendor_runtime.h"

namespace gantry::sim {
namespace {

constexpr const char* kOldRocrVariable = "OLD_ROCR";
constexpr const char* kVendorRuntimeVariable = "VENDOR_RUNTIME";
constexpr const char* kRocrVariable = "ROCR";

constexpr std::array kOwnOptions{
    OwnOption{"--vendor-runtime", kVendorRuntimeVariable,
              "Run AMD's own ROCr, and so HIP too, over an emulated driver"},
    OwnOption{
        .flag = "--rocr",
        .variable = kRocrVariable,
        .help = "Which one (default: the installed one if it knows the chip, else conda-forge's)",
        .words = "installed|conda|FOLDER"},
    OwnOption{"--apu", hsa::kApuVariable, "Be an APU, whose memory the host can touch (gfx942)"},
    OwnOption{"--no-peer-access", hsa::kNoPeerAccessVariable,
              "Keep each GPU out of the others' memory"},
    OwnOption{"--old-rocr", kOldRocrVariable,
              "Be ROCr 5.2, without the newer calls and attributes"},
    OwnOption{"--generic-isa", hsa::kGenericIsaVariable, "List a chip's generic ISA after its own"},
    OwnOption{"--svm", hsa::kSvmVariable,
              "Lock memory in place and keep no record of it, as ROCm 6 does with a recent driver"},
    OwnOption{"--compute-units", hsa::kComputeUnitsVariable,
              "Compute units of each GPU (default 4)", hsa::kMaxComputeUnits},
    OwnOption{"--memory", hsa::kMemoryVariable, "MiB of memory of each GPU (default 4096)",
              hsa::kMaxMemoryMiB},
};

constexpr std::array<std::string_view, 2> kEventsThatCanFail{"copy", "dispatch"};

Status prepare(const Options& options, const std::filesystem::path& folder) {
  GANTRY_ASSIGN(const hsa::Platform platform, hsa::Platform::read(options));
  const bool is_old = hsa::kEnvironment.text(kOldRocrVariable) == "1";
  const std::string_view rocr = hsa::kEnvironment.text(kRocrVariable);
  if (hsa::kEnvironment.text(kVendorRuntimeVariable) == "1") {
    if (is_old || platform.lists_generic_isa || platform.locks_in_place ||
        !options.failures.empty()) {
      return {GANTRY_ERROR_INVALID_ARGUMENT,
              "--old-rocr, --generic-isa, --svm and --fail steer our stand-in for ROCr, which "
              "--vendor-runtime replaces"};
    }
    return prepare_vendor_runtime(platform, rocr, folder);
  }
  if (!rocr.empty()) {
    return {GANTRY_ERROR_INVALID_ARGUMENT, "--rocr needs --vendor-runtime"};
  }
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
      .summary =
          "AMD GPUs, behind a strict stand-in for ROCr or under AMD's own. HSA_XNACK=1 turns XNACK "
          "on.",
      .arch_help = "gfx90a (default), gfx942 or gfx1100; a list is given to the devices in turn",
      .environment = hsa::kEnvironment,
      .rules = hsa::kRules,
      .own_options = kOwnOptions,
      .prepare = prepare};
  return kSimulator;
}

}  // namespace gantry::sim
