// Starts a program on the Level Zero simulator.
#include <cstdlib>

#include "simulators/level_zero/platform.h"
#include "simulators/level_zero/rules.h"
#include "support/text.h"
#include "utils/gantry-sim/simulator.h"

namespace gantry::sim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLoaderVariable = "LOADER";
constexpr const char* kLoaderFile = "libze_loader.so.1";

constexpr std::array kOwnOptions{
    OwnOption{.flag = "--driver",
              .variable = ze::kDriverVariable,
              .help = "A driver with in-order lists (default), or one without",
              .words = "new|old"},
    OwnOption{.flag = "--loader",
              .variable = kLoaderVariable,
              .help = "The system's loader (default), conda-forge's, or the one in a folder",
              .words = "debian|conda|FOLDER"},
    OwnOption{"--no-peer-access", ze::kNoPeerAccessVariable,
              "Keep each GPU out of the others' memory"},
    OwnOption{"--compute-units", ze::kComputeUnitsVariable,
              "Sub-slices of each GPU or sub-device (default 2)", ze::kMaxComputeUnits},
    OwnOption{"--memory", ze::kMemoryVariable, "MiB of memory of each GPU (default 16384)",
              ze::kMaxMemoryMiB},
    OwnOption{.flag = "--save-modules",
              .variable = ze::kSaveModulesVariable,
              .help = "Keep a copy of each SPIR-V module that is built",
              .words = "FOLDER"},
};

// What can fail besides the functions that every loader has.
constexpr std::array<std::string_view, 2> kAlsoCanFail{"kernel", "zeCommandListHostSynchronize"};

Status choose_loader(std::string_view choice) {
  if (choice.empty() || choice == "debian") {
    return {};
  }
  fs::path folder =
      choice == "conda" ? fs::path(GANTRY_DEPS_DIR) / "level-zero/lib" : fs::absolute(choice);
  if (std::error_code ignored; !fs::exists(folder / kLoaderFile, ignored)) {
    return error(GANTRY_ERROR_NOT_FOUND, "there is no {} in {}{}", kLoaderFile,
                 in_quotes(folder.string()), choice == "conda" ? "; ./dev test fetches it" : "");
  }
  return prepend_to_path("LD_LIBRARY_PATH", folder);
}

Status prepare(const Options& options, const fs::path& folder) {
  GANTRY_TRY(ze::Platform::read(options).take_status());
  std::string driver = folder / "driver.so";
  if (!fs::exists(driver)) {
    return error(GANTRY_ERROR_NOT_FOUND,
                 "{} is missing. It needs conda-forge's llvm-spirv-19, which ./dev test fetches",
                 driver);
  }
  if (driver.find(',') != std::string::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "the loader cannot be given '{}', which has a comma in it", driver);
  }
  GANTRY_TRY(check_failures(options.failures, kLoaderFile, kAlsoCanFail));
  setenv("ZE_ENABLE_ALT_DRIVERS", driver.c_str(), 1);
  setenv("ZE_ENABLE_VALIDATION_LAYER", "1", 1);
  setenv("ZE_ENABLE_PARAMETER_VALIDATION", "1", 1);
  return choose_loader(ze::kEnvironment.text(kLoaderVariable));
}

}  // namespace

const Simulator& level_zero_simulator() {
  static const Simulator kSimulator{
      .name = "level_zero",
      .summary =
          "Intel GPUs, as a driver under the real Level Zero loader. ZE_AFFINITY_MASK applies.",
      .arch_help = "pvc (default), bmg, dg2, skl or tgllp; a list is given to the devices in turn",
      .environment = ze::kEnvironment,
      .rules = ze::kRules,
      .own_options = kOwnOptions,
      .prepare = prepare};
  return kSimulator;
}

}  // namespace gantry::sim
