// flang's loops. It passes the body, and the runtime calls that with each iteration's number, which
// counts from zero. A chunk of zero leaves the choice to us.
#include "device/openmp/team.h"

namespace gantry::device {
namespace {

// Neighbours take neighbouring chunks. The sums have 64 bits so that they cannot wrap around.
template <class Visit>
GANTRY_INLINE inline void take_round_robin(uint64_t count, uint64_t chunk, uint64_t rank,
                                           uint64_t size, Visit visit) {
  for (uint64_t first = rank * chunk; first < count; first += size * chunk) {
    visit(first, min(chunk, count - first));
  }
}

template <class T>
struct FortranLoop {
  void (*body)(T iteration, void* data);
  void* data;

  GANTRY_INLINE void share(uint64_t first, uint64_t count, T chunk, uint64_t rank,
                           uint64_t size) const {
    if (chunk <= 1) {
      for (uint64_t i = rank; i < count; i += size) {
        body(first + i, data);
      }
      return;
    }
    take_round_robin(count, chunk, rank, size, [&](uint64_t start, uint64_t length) {
      for (uint64_t i = 0; i < length; ++i) {
        body(first + start + i, data);
      }
    });
  }

  // flang emits no barrier of its own here, and does not say whether the loop is nowait.
  GANTRY_INLINE void among_threads(T count, T chunk) const {
    Team team = current_team();
    share(0, count, chunk, team.rank, team.size);
    team_barrier();
  }

  GANTRY_INLINE void among_teams(T count, T chunk) const {
    share(0, count, chunk, block_in_grid(), grid_blocks());
  }

  GANTRY_INLINE void among_both(T count, T team_chunk, T thread_chunk) const {
    Team team = current_team();
    if (team_chunk == 0) {
      share(0, count, thread_chunk, uint64_t{block_in_grid()} * team.size + team.rank,
            uint64_t{grid_blocks()} * team.size);
      return;
    }
    take_round_robin(count, team_chunk, block_in_grid(), grid_blocks(),
                     [&](uint64_t first, uint64_t length) {
                       share(first, length, thread_chunk, team.rank, team.size);
                     });
  }
};

}  // namespace
}  // namespace gantry::device

#define GANTRY_LOOP_ATTRIBUTES GANTRY_INLINE
#include "device/fortran/loops.def"
