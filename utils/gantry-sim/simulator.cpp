#include "utils/gantry-sim/simulator.h"

#include <dlfcn.h>

#include <algorithm>

#include "support/system/shared_library.h"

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

}  // namespace gantry::sim
