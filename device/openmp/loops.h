// What the kinds of worksharing loop have in common. clang numbers every loop upwards in steps
// of 1.
#pragma once

#include "device/openmp/team.h"

namespace gantry::device {

// clang's codes for schedules.
enum ScheduleCode : int32_t {
  kStaticChunked = 33,
  kStaticBlocked = 34,
  kDynamicChunked = 35,
  kGuidedChunked = 36,
  kFromControls = 37,
  kAutomatic = 38,
  kStaticSimd = 45,
  kGuidedSimd = 46,
  kFromControlsSimd = 47,
  kOrderedOffset = 32,  // added to the first six
  kDistributeChunked = 91,
  kDistributeBlocked = 92,
  kWithoutModifiers = (1 << 29) - 1,
};

template <class Count>
struct Slice {
  Count first;
  Count length;
};

// One slice for each member, with lengths that differ by at most one.
template <class Count>
Slice<Count> even_slice(Count count, Team team) {
  Count length = count / team.size;
  Count longer = count % team.size;
  return {team.rank * length + min<Count>(team.rank, longer),
          length + (team.rank < longer ? 1 : 0)};
}

// The threads that share the current loop: the team, except in some doacross loops. A thread whose
// rank is not below the size gets no iterations.
Team loop_team();

}  // namespace gantry::device
