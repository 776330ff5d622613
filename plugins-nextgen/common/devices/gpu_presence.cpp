#include "plugins-nextgen/common/devices/gpu_presence.h"

#include <dlfcn.h>
#include <glob.h>

#include <algorithm>
#include <cstdlib>

namespace gantry {
namespace {

struct Signs {
  std::string_view plugin;
  const char* driver_files;       // a pattern for what the kernel's driver offers
  const char* simulator_setting;  // a simulated GPU has no such driver
};

// /dev/dxg is any vendor's GPU under WSL.
constexpr Signs kSigns[] = {
    {"cuda", "{/dev/{nvidiactl,nvgpu,dxg},/proc/driver/nvidia}", nullptr},
    {"amdgpu", "/dev/{kfd,dxg}", "GANTRY_SIM_AMDGPU_ARCH"},
    {"level_zero", "{/sys/bus/pci/drivers/{i915,xe}/*:*,/dev/dxg}", "GANTRY_SIM_LEVEL_ZERO_ARCH"},
};

bool any_file_matches(const char* pattern) {
  glob_t found{};
  const bool matches = glob(pattern, GLOB_NOSORT | GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return matches;
}

// A sanitizer ends the process when a driver opens a library with RTLD_DEEPBIND, as Intel's does.
bool is_sanitized() {
  return dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr;
}

}  // namespace

bool is_worth_asking_for_gpus(const Plugin& plugin) {
  return std::ranges::any_of(kSigns, [&](const Signs& signs) {
    return plugin.name() == signs.plugin &&
           ((signs.simulator_setting != nullptr &&
             std::getenv(signs.simulator_setting) != nullptr) ||
            (any_file_matches(signs.driver_files) && !is_sanitized()));
  });
}

}  // namespace gantry
