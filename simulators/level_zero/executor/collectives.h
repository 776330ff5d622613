// What a barrier, a shuffle or a reduction gives each of those who took part.
#pragma once

#include <span>

#include "simulators/level_zero/executor/work_item.h"

namespace gantry::sim::ze {

// Wakes the members, who all wait at one kind of operation and are in the order of their lanes.
// `lanes` is the size of their group or sub-group.
void complete_collective(std::span<WorkItem* const> members, uint64_t lanes);

}  // namespace gantry::sim::ze
