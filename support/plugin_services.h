// What a plugin's `init` receives: this process's log and settings.
#pragma once

#include "gantry/plugin.h"

namespace gantry {

const gantry_services* plugin_services();

}  // namespace gantry
