// Finds why a device is not there, why a program cannot be built for it, or will not run on it.
#pragma once

#include <filesystem>

#include "plugins-nextgen/common/devices/platform.h"
#include "utils/gantry-info/finding.h"

namespace gantry {

// `root` holds the sys/ and dev/ to look at.
Findings check_devices(Platform& platform, const std::filesystem::path& root);
Findings check_compilers(Platform& platform);
Findings check_program(const std::string& path, Platform& platform);

}  // namespace gantry
