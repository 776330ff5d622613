// Loops with several ways in, as `goto` makes them. GPUs' compilers have to give each a single one.
// RUN: %cxx %s -o %t && %run %t
// Unoptimised, AMD's masks of lanes outnumber its scalar registers.
// RUN: %if amdgpu %{ %cxx -O0 %s -o %t && %run %t %}

#include <utility>

#include "expect.h"

constexpr int kMazes = 96;
constexpr int kThreads = 8;

#pragma omp begin declare target
constexpr unsigned mix(unsigned value) {
  value *= 2654435761U;
  return value ^ (value >> 13);
}

// Each maze has its own seeded jumps between the same rooms.
template <int kMaze>
__attribute__((noinline)) unsigned walk(unsigned value) {
  unsigned earlier = 0;
  int steps = 0;
#define JUMP(room, door)                                                                      \
  switch (constexpr unsigned kTo = mix(mix(kMaze * 16 + (room) * 2 + (door) + 1)) % 6; kTo) { \
    case 0:                                                                                   \
      goto room0;                                                                             \
    case 1:                                                                                   \
      goto room1;                                                                             \
    case 2:                                                                                   \
      goto room2;                                                                             \
    case 3:                                                                                   \
      goto room3;                                                                             \
    case 4:                                                                                   \
      goto room4;                                                                             \
    default:                                                                                  \
      goto room5;                                                                             \
  }
#define ROOM(number)                                                              \
  room##number : earlier = std::exchange(value, mix(value + earlier + (number))); \
  if (++steps > 20) {                                                             \
    return value;                                                                 \
  }                                                                               \
  if ((value & 64) != 0) {                                                        \
    JUMP(number, 0)                                                               \
  }                                                                               \
  JUMP(number, 1)

  if ((value & 1) != 0) {
    goto room1;
  }
  ROOM(0);
  ROOM(1);
  ROOM(2);
  ROOM(3);
  ROOM(4);
  ROOM(5);
}

template <int... kEach>
void walk_all(unsigned start, unsigned* ends, std::integer_sequence<int, kEach...> /*mazes*/) {
  ((ends[kEach] = walk<kEach>(start)), ...);
}
#pragma omp end declare target

int main() {
  constexpr auto kAll = std::make_integer_sequence<int, kMazes>();
  unsigned ends[kThreads][kMazes] = {};
#pragma omp target parallel for num_threads(kThreads) map(ends)
  for (int thread = 0; thread < kThreads; ++thread) {
    walk_all(thread, ends[thread], kAll);
  }
  for (int thread = 0; thread < kThreads; ++thread) {
    unsigned wanted[kMazes];
    walk_all(thread, wanted, kAll);
    EXPECT_EACH(maze, kMazes, ends[thread][maze], wanted[maze]);
  }
  return finish();
}
