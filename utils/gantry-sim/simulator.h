// What gantry-sim knows about one simulator.
#pragma once

#include <filesystem>
#include <span>

#include "simulators/common/options.h"
#include "simulators/common/report.h"
#include "support/system/process.h"

namespace gantry::sim {

// An option that only one simulator has. Its value travels in `variable`.
struct OwnOption {
  const char* flag;
  const char* variable;
  const char* help;
  uint64_t most = 0;            // it takes a number from 1 to this; 0 for a switch
  const char* words = nullptr;  // or it takes text, which the help shows so
};

struct Simulator {
  const char* name;
  const char* summary;
  const char* arch_help;
  Environment environment;
  std::span<const Rule> rules;
  std::span<const OwnOption> own_options;
  // Checks the options, and sets the variables that make a program load the simulator from under
  // `folder`.
  Status (*prepare)(const Options& options, const std::filesystem::path& folder);
};

const Simulator& amdgpu_simulator();
const Simulator& level_zero_simulator();

// Fails unless each of `failures` is a function that `library` exports, or one of `events`.
Status check_failures(const std::vector<Failure>& failures, const std::filesystem::path& library,
                      std::span<const std::string_view> events);

}  // namespace gantry::sim
