// The threads of the innermost parallel region.
//
// Only an outermost region has more than one thread. They are the first threads of the block, so a
// thread's rank is its number there. Everywhere else a thread is a team of one.
#pragma once

#include "device/openmp/kernel.h"

namespace gantry::device {

// What the threads of a block tell one another.
//
// Given a variable whose every use it can see, the optimiser may replace a load with the loading
// thread's own value of what another thread stored, or delete a store whose reader it has yet to
// generate. This one is kept visible outside the program, which rules out both.
struct Exchange {
  static constexpr uint32_t kInlineArguments = 16;

  uint64_t broadcast;
  uint64_t next_iteration;  // of a dynamic loop: the first that no thread has claimed
  uint64_t next_ordered;    // of an ordered loop: the first that has not finished
  uint32_t arrivals;        // at a barrier that the hardware cannot serve

  // From a generic kernel's main thread to its workers.
  uint32_t team_size;
  void* work;
  void** arguments;
  void* inline_arguments[kInlineArguments];
};

extern GANTRY_PER_BLOCK Exchange exchange;

struct Team {
  uint32_t rank;
  uint32_t size;
};

// How many parallel regions enclose the caller.
uint32_t nesting_level();
void set_nesting_level(uint32_t level);

// Sets the size of the next outermost region. In a generic kernel the main thread calls this, and
// otherwise all do. A block barrier must follow, unless the team is the whole block.
void form_team(uint32_t size);
void form_team_of_whole_block();

// For a caller at any level above 0.
Team outermost_team();
Team current_team();
// Those of the caller's warp that are in the outermost team.
LaneMask team_lanes();

void team_barrier();
// Gives every thread the value that thread `root` passed. It includes a barrier.
uint64_t team_broadcast(uint64_t value, bool is_root);

}  // namespace gantry::device
