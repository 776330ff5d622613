#include "plugins-nextgen/common/gpu_presence.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>

namespace gantry {
namespace {

// What kernel drivers offer for computing. A display alone has no render node.
constexpr const char* kDriverFiles[] = {"/dev/dri/renderD*", "/dev/kfd", "/dev/nvidiactl",
                                        "/dev/nvgpu",        "/dev/dxg", "/proc/driver/nvidia"};

bool any_file_matches(const char* pattern) {
  glob_t found{};
  const bool matches = glob(pattern, GLOB_NOSORT, nullptr, &found) == 0;
  globfree(&found);
  return matches;
}

// A simulated GPU has no kernel driver.
bool is_under_simulator() {
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with("GANTRY_SIM_")) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool machine_may_have_gpu() {
  return std::ranges::any_of(kDriverFiles, any_file_matches) || is_under_simulator();
}

}  // namespace gantry
