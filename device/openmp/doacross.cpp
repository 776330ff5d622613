// Loops with ordered(n), whose iterations wait for named earlier ones.
#include "device/libc/heap.h"
#include "device/openmp/loops.h"
#include "device/openmp/task_state.h"

namespace gantry::device {

// One for the team, on the heap. The loops' lengths follow it, then a bit for each iteration.
struct Doacross {
  uint64_t bytes;
  uint64_t depth;

  uint64_t* lengths() { return reinterpret_cast<uint64_t*>(this + 1); }
  uint32_t* posted() { return reinterpret_cast<uint32_t*>(lengths() + depth); }
};

namespace {

// clang gives a lower bound of 0, a step of 1, and the number of iterations as the upper bound.
struct DoacrossDimension {
  int64_t lower;
  int64_t upper;
  int64_t step;
};

constexpr uint64_t kOutsideLoop = UINT64_MAX;
constexpr uint64_t kBitsPerFlagWord = 32;

Doacross* make_doacross(int32_t depth, const DoacrossDimension* dimensions) {
  uint64_t iterations = 1;
  for (int32_t i = 0; i < depth; ++i) {
    iterations *= dimensions[i].upper;
  }
  uint64_t bytes = sizeof(Doacross) + depth * sizeof(uint64_t) +
                   divide_up(iterations, kBitsPerFlagWord) * sizeof(uint32_t);
  auto* doacross = static_cast<Doacross*>(allocate_or_fail(bytes));
  __builtin_memset(doacross, 0, bytes);
  *doacross = {bytes, static_cast<uint64_t>(depth)};
  for (int32_t i = 0; i < depth; ++i) {
    doacross->lengths()[i] = dimensions[i].upper;
  }
  return doacross;
}

// Null in a team of one, which runs the iterations in order anyway.
GANTRY_INLINE inline Doacross* current_doacross() {
  const TaskState* state = existing_task_state();
  return state != nullptr ? state->doacross : nullptr;
}

uint64_t flat_iteration(Doacross& doacross, const uint64_t* indices) {
  uint64_t flat = 0;
  for (uint64_t i = 0; i < doacross.depth; ++i) {
    if (indices[i] >= doacross.lengths()[i]) {
      return kOutsideLoop;
    }
    flat = flat * doacross.lengths()[i] + indices[i];
  }
  return flat;
}

}  // namespace

GANTRY_INLINE Team loop_team() {
  Team team = current_team();
  if (!threads_run_in_lockstep() || current_doacross() == nullptr) {
    return team;
  }
  // A lane cannot wait for another of its warp, so one lane of each warp takes part.
  uint32_t warps = divide_up(team.size, warp_size());
  return {team.rank % warp_size() == 0 ? team.rank / warp_size() : warps, warps};
}

extern "C" {

void __kmpc_doacross_init(Ident*, int32_t, int32_t depth, const DoacrossDimension* dimensions) {
  Team team = current_team();
  if (team.size > 1) {
    Doacross* made = team.rank == 0 ? make_doacross(depth, dimensions) : nullptr;
    uint64_t shared = team_broadcast(reinterpret_cast<uintptr_t>(made), team.rank == 0);
    own_task_state().doacross = reinterpret_cast<Doacross*>(shared);
  }
}

void __kmpc_doacross_wait(Ident*, int32_t, const uint64_t* indices) {
  Doacross* doacross = current_doacross();
  uint64_t awaited = doacross != nullptr ? flat_iteration(*doacross, indices) : kOutsideLoop;
  if (awaited == kOutsideLoop) {
    return;
  }
  uint32_t* word = doacross->posted() + awaited / kBitsPerFlagWord;
  while ((atomic_load<Scope::kDevice>(word) >> awaited % kBitsPerFlagWord & 1) == 0) {
    pause();
  }
  fence(Scope::kBlock);
}

void __kmpc_doacross_post(Ident*, int32_t, const uint64_t* indices) {
  if (Doacross* doacross = current_doacross()) {
    uint64_t finished = flat_iteration(*doacross, indices);
    fence(Scope::kBlock);
    atomic_or<Scope::kDevice>(doacross->posted() + finished / kBitsPerFlagWord,
                              uint32_t{1} << finished % kBitsPerFlagWord);
  }
}

void __kmpc_doacross_fini(Ident*, int32_t) {
  if (Doacross* doacross = current_doacross()) {
    existing_task_state()->doacross = nullptr;
    team_barrier();
    if (current_team().rank == 0) {
      release(doacross, doacross->bytes);
    }
  }
}

}  // extern "C"
}  // namespace gantry::device
