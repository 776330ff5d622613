// The threads of the innermost parallel region.
//
// Only an outermost region has more than one thread. They are the first threads of the block, so a
// thread's rank is its number there. Everywhere else a thread is a team of one.
#pragma once

#include "device/openmp/kernel.h"

namespace gantry::device {

struct Team {
  uint32_t rank;
  uint32_t size;
};

// For every thread when a kernel starts. A block barrier must follow.
void reset_team();

// How many parallel regions enclose the caller.
uint32_t nesting_level();
void set_nesting_level(uint32_t level);
// For each thread that enters an outermost region.
void set_team_size(uint32_t size);

// For a caller at any level above 0.
Team outermost_team();
Team current_team();
// Those of the caller's warp that are in the outermost team.
LaneMask team_lanes();

void team_barrier();
// Gives every thread the value that thread `root` passed. It includes a barrier.
uint64_t team_broadcast(uint64_t value, bool is_root);

}  // namespace gantry::device
