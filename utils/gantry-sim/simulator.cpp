#include "utils/gantry-sim/simulator.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "support/shared_library.h"

namespace gantry::sim {

Status check_failures(const std::vector<Failure>& failures, const std::filesystem::path& library,
                      std::span<const std::string_view> events) {
  for (const Failure& failure : failures) {
    GANTRY_ASSIGN(SharedLibrary opened, SharedLibrary::open(library));
    void (*function)() = nullptr;
    opened.bind_optional(failure.call.c_str(), function);
    // The look-up also finds what the library merely links against, as we do.
    bool is_exported = function != nullptr && dlsym(RTLD_DEFAULT, failure.call.c_str()) == nullptr;
    if (!is_exported && std::ranges::count(events, failure.call) == 0) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "cannot fail '{}': the simulator has no such call", failure.call);
    }
  }
  return {};
}

Status prepend_to_path(const char* variable, const std::filesystem::path& folder) {
  std::string list = folder;
  if (list.find_first_of(":;") != std::string::npos) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} cannot hold '{}', which has a separator in it",
                 variable, list);
  }
  if (const char* rest = std::getenv(variable); rest != nullptr && *rest != '\0') {
    list += fmt::format(":{}", rest);
  }
  setenv(variable, list.c_str(), 1);
  return {};
}

}  // namespace gantry::sim
