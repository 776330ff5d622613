// Tells which vendors' GPUs a machine has, without the milliseconds that a vendor's library takes
// to start. It serves only for advice: no device is ever left out on its word.
#pragma once

#include "plugins-nextgen/common/table/plugin_loader.h"

namespace gantry {

// Whether to start the plugin only to see what it has. Any thread may call it.
bool is_worth_asking_for_gpus(const Plugin& plugin);

}  // namespace gantry
