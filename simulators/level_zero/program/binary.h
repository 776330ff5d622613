// A module as it was built for one chip by one driver: what zeModuleGetNativeBinary hands out.
#pragma once

#include <string>
#include <string_view>

#include "simulators/level_zero/platform.h"

namespace gantry::sim::ze {

struct Target {
  const Chip& chip;
  const Generation& generation;
};

// Any thread may call these, without the machine's lock. A failure's message is the build log.
struct Binary {
  static Result<Binary> build(std::string_view spirv, std::string_view options, Target target);
  static Result<Binary> from_native(std::string_view native, Target target);
  std::string to_native(Target target) const;

  bool large_buffers = false;
  std::string object;  // for Program::load
  // Intel's driver takes it that a native binary does.
  bool exports_variables = true;
};

}  // namespace gantry::sim::ze
