// Whether a kernel can touch only memory that the host's own code cannot.
#pragma once

#include "libomptarget/abi/map_items.h"
#include "libomptarget/mapping/data_environment.h"
#include "plugins-nextgen/common/launch/launch.h"

namespace gantry {

// Whether that can hold for any kernel there. Any thread may call it.
bool has_memory_of_its_own(DataEnvironment& environment);

// For a region whose items have entered, and so have their device addresses. `upload` is what it
// will send. `table` is locked, or is null if the items are all literals.
bool stays_on_device(const Kernel& kernel, const MapItems& items, const Transfer& upload,
                     Device& device, const MappingTable* table);

}  // namespace gantry
