// Each of gantry-info's reports, as text or as JSON. An int is the exit status.
#pragma once

#include <optional>
#include <string>

#include "plugins-nextgen/common/devices/platform.h"

namespace gantry {

void show_devices(Platform& platform, bool json);
void show_settings(bool json);
int show_program(const std::string& path, Platform& platform, bool json);
int show_check(const std::optional<std::string>& program, Platform& platform,
               const std::string& root, bool json);

}  // namespace gantry
