#include "support/plugin/exit.h"

namespace gantry {
namespace {

constinit decltype(gantry_services::process_ends) process_ends = nullptr;

// The plugin was loaded before the vendor's library, so the loader finalises it first.
[[gnu::destructor]] void announce_exit() {
  if (process_ends != nullptr) {
    process_ends();
  }
}

}  // namespace

void announce_exit_to(const gantry_services& services) {
  process_ends = services.process_ends;
}

}  // namespace gantry
