// What to tell a user whose code does not fit the machine's devices.
//
// Any thread may call anything here. Each call may start plugins, so the caller holds no lock.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugins-nextgen/common/devices/platform.h"

namespace gantry {

// A device must run one of the images, and have all of the features.
struct CodeNeeds {
  std::vector<Bytes> images;
  uint32_t features = 0;
};

// Whole sentences, which list the devices, with or without a number, and the plugins that failed.
std::string describe_machine(Platform& platform, uint32_t needed_features);

// A clause such as "run it with HSA_XNACK=1". Empty if what is wrong is a plugin that failed.
std::string suggest_cure(Platform& platform, const CodeNeeds& needs);

// Both, in whole sentences.
std::string describe_machine_and_cure(Platform& platform, const CodeNeeds& needs);

struct IdleGpus {
  std::string description;
  std::string cure;
};

// In a program, a device with a number may be running other code, such as a module of the C API.
enum class Numbered { kAreInUse, kMayBeIdle };

// The GPUs that the settings allow, and that cannot run the code.
std::optional<IdleGpus> find_idle_gpus(Platform& platform, const CodeNeeds& needs,
                                       Numbered numbered);

}  // namespace gantry
