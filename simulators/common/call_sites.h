// Tells apart the routes by which a library reaches a call, so that a test can fail each of them.
#pragma once

#include <string_view>

namespace gantry::sim {

// Whether GANTRY_SIM_CALL_SITES is set.
bool lists_call_sites();

// True the first time that any thread asks with this stack. The executable's own part of the stack,
// and whatever called that, does not count.
bool is_new_call_site(std::string_view call);

}  // namespace gantry::sim
