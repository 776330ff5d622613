// Locks and critical regions. They exclude every thread on the device.
#include "device/libc/failure.h"
#include "device/openmp/kernel.h"

namespace gantry::device {
namespace {

// A program's lock is as large as a pointer. It holds the owner's number, or zero, above the
// count of times that the owner has set it.
constexpr int kCountBits = 22;
constexpr uint64_t kCountMask = (uint64_t{1} << kCountBits) - 1;

// A lock's value while the caller holds it once.
uint64_t held_by_caller() {
  uint64_t thread = uint64_t{flat_block_in_grid()} * kMaxBlockThreads + flat_thread_in_block();
  return thread << kCountBits | 1;
}

uint64_t owner_of(uint64_t value) {
  return value >> kCountBits;
}

// Gives the value that it found, which is zero if it took the lock.
uint64_t try_lock(uint64_t* lock) {
  uint64_t found = atomic_compare_swap<Scope::kDevice>(lock, uint64_t{0}, held_by_caller());
  if (found == 0) {
    fence(Scope::kDevice);
  }
  return found;
}

// If this were inlined, its two failures would be exits from the caller's loops. A lane in lockstep
// takes such an exit only when the other lanes have finished, so it would never report them.
[[gnu::noinline]] void wait_for_lock(uint64_t* lock) {
  uint64_t self = owner_of(held_by_caller());
  while (uint64_t found = try_lock(lock)) {
    if (owner_of(found) == self) {
      fail("a thread set a lock that it already holds");
    }
    if (lanes_run_in_lockstep() && owner_of(found) / warp_size() == self / warp_size()) {
      fail(
          "a thread of an ompx_bare kernel would wait for ever for a lock that another thread of "
          "its wavefront holds");
    }
    pause();
  }
}

void unlock(uint64_t* lock) {
  fence(Scope::kDevice);
  atomic_store<Scope::kDevice>(lock, uint64_t{0});
}

// The new count, or zero if the caller does not hold the lock.
int32_t set_again(uint64_t* lock) {
  uint64_t value = atomic_load<Scope::kDevice>(lock);
  if (value == 0 || owner_of(value) != owner_of(held_by_caller())) {
    return 0;
  }
  atomic_store<Scope::kDevice>(lock, value + 1);
  return (value + 1) & kCountMask;
}

}  // namespace

extern "C" {

void omp_init_lock(uint64_t* lock) {
  atomic_store<Scope::kDevice>(lock, uint64_t{0});
}

void omp_init_lock_with_hint(uint64_t* lock, int32_t /*hint*/) {
  omp_init_lock(lock);
}

void omp_destroy_lock(uint64_t* /*lock*/) {}

void omp_set_lock(uint64_t* lock) {
  wait_for_lock(lock);
}

int32_t omp_test_lock(uint64_t* lock) {
  return try_lock(lock) == 0 ? 1 : 0;
}

void omp_unset_lock(uint64_t* lock) {
  unlock(lock);
}

void omp_init_nest_lock(uint64_t* lock) {
  omp_init_lock(lock);
}

void omp_init_nest_lock_with_hint(uint64_t* lock, int32_t /*hint*/) {
  omp_init_lock(lock);
}

void omp_destroy_nest_lock(uint64_t* /*lock*/) {}

void omp_set_nest_lock(uint64_t* lock) {
  if (set_again(lock) == 0) {
    wait_for_lock(lock);
  }
}

int32_t omp_test_nest_lock(uint64_t* lock) {
  int32_t count = set_again(lock);
  return count != 0 ? count : omp_test_lock(lock);
}

void omp_unset_nest_lock(uint64_t* lock) {
  uint64_t value = atomic_load<Scope::kDevice>(lock);
  if ((value & kCountMask) == 1) {
    omp_unset_lock(lock);
  } else {
    atomic_store<Scope::kDevice>(lock, value - 1);
  }
}

// Compiled code sends the lanes of a warp through a critical region one at a time, with the two
// functions at the end. `name` is 32 bytes of zeros.
void __kmpc_critical(Ident*, int32_t, uint64_t* name) {
  wait_for_lock(__builtin_align_up(name, sizeof *name));
}

void __kmpc_critical_with_hint(Ident* location, int32_t thread, uint64_t* name, int32_t /*hint*/) {
  __kmpc_critical(location, thread, name);
}

void __kmpc_end_critical(Ident*, int32_t, uint64_t* name) {
  unlock(__builtin_align_up(name, sizeof *name));
}

// The link puts this in each of the program's loops that waits for another thread.
GANTRY_INLINE void __gantry_pause() {
  pause();
}

LaneMask __kmpc_warp_active_thread_mask() {
  return active_lanes();
}

// Lanes that run independently take turns only so that fewer contend for the lock. An NVIDIA GPU
// can hang if several groups of one warp do that at once, so only a whole warp does.
void __kmpc_syncwarp(LaneMask lanes) {
  if (lanes_run_in_lockstep() || __builtin_popcountll(lanes) == static_cast<int>(warp_size())) {
    sync_lanes(lanes);
  }
}

}  // extern "C"
}  // namespace gantry::device
