// GANTRY_DEVICE_BY_RANK: spreads the MPI ranks of a node over its devices.
#pragma once

namespace gantry {

// Called once, when the first devices have their numbers, which is usually before main.
void choose_default_device(int device_count);

}  // namespace gantry
