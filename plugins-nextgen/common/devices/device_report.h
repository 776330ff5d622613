// A device's properties, for people to read.
#pragma once

#include <string>
#include <vector>

#include "gantry/plugin.h"

namespace gantry {

struct DeviceFact {
  std::string_view label;
  std::string value;
};

std::vector<DeviceFact> device_facts(const gantry_device_info& info);
// An indented line each, with the values aligned.
std::string format_facts(const std::vector<DeviceFact>& facts);

}  // namespace gantry
