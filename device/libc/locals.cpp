// What the link calls for a function's locals: room on the heap for those that a GPU's stack cannot
// hold, and a check of the stack where the function recurses.
#include "device/libc/failure.h"
#include "device/libc/heap.h"

// Weak, or the optimiser would take this initial value for the final one.
extern "C" {
[[gnu::weak, gnu::visibility("protected")]] GANTRY_CONSTANT uint32_t __gantry_stack_bytes = 0;
}

namespace gantry::device {

// It lies before the local. Those of one call form a list, whose head the caller keeps.
struct HeapLocal {
  HeapLocal* earlier;
  uint64_t bytes;  // of the whole allocation
  uint32_t count;  // of the list from here on
  bool is_in_reserve;
};

namespace {

// Locals that have been released, by any thread.
uint32_t releases;

// Threads that hold one local and wait for another, or for their neighbours in a warp, could fill
// the heap for good. So all teams together get only a part of it. The rest is a reserve for one
// team at a time, which can therefore always go on.
uint64_t common_bytes;
uint64_t reserve_state;  // the team in the upper half, and the number of its locals in the lower

uint64_t heap_bytes() {
  return __gantry_device_environment.heap.words * kBytesPerHeapWord;
}

bool enter_common_part(uint64_t bytes) {
  // A little more than the half that the host plans with. The count spares most threads a search of
  // a part that is full.
  const uint64_t most = heap_bytes() / 8 * 5;
  if (atomic_add<Scope::kDevice>(&common_bytes, bytes) + bytes <= most) {
    return true;
  }
  atomic_add<Scope::kDevice>(&common_bytes, -bytes);
  return false;
}

bool enter_reserve() {
  const uint64_t team = flat_block_in_grid();
  uint64_t seen = atomic_load<Scope::kDevice>(&reserve_state);
  while (static_cast<uint32_t>(seen) == 0 || seen >> 32 == team) {
    const uint64_t wanted = team << 32 | (static_cast<uint32_t>(seen) + 1);
    const uint64_t found = atomic_compare_swap<Scope::kDevice>(&reserve_state, seen, wanted);
    if (found == seen) {
      return true;
    }
    seen = found;
  }
  return false;
}

void leave(bool is_in_reserve, uint64_t bytes) {
  atomic_add<Scope::kDevice>(is_in_reserve ? &reserve_state : &common_bytes,
                             is_in_reserve ? -uint64_t{1} : -bytes);
}

HeapLocal* allocate_in_part(bool is_in_reserve, uint64_t bytes) {
  if (is_in_reserve ? !enter_reserve() : !enter_common_part(bytes)) {
    return nullptr;
  }
  auto* local = static_cast<HeapLocal*>(
      allocate(bytes, is_in_reserve ? Placement::kPacked : Placement::kAboveReserve));
  if (local == nullptr) {
    leave(is_in_reserve, bytes);
  } else {
    *local = {.bytes = bytes, .is_in_reserve = is_in_reserve};
  }
  return local;
}

HeapLocal* try_to_allocate(uint64_t bytes) {
  HeapLocal* local = allocate_in_part(false, bytes);
  return local != nullptr ? local : allocate_in_part(true, bytes);
}

// A local lasts only as long as its call, so a full heap usually has room again soon. That is given
// up on once no thread has released one for about two seconds.
HeapLocal* allocate_patiently(uint64_t bytes) {
  constexpr uint32_t kNapMicroseconds = 200;
  constexpr uint32_t kMostNaps = 10000;
  uint32_t seen = atomic_load<Scope::kDevice>(&releases);
  HeapLocal* local = try_to_allocate(bytes);
  for (uint32_t naps = 0; local == nullptr && bytes <= heap_bytes() && naps < kMostNaps; ++naps) {
    sleep_for(kNapMicroseconds);
    if (uint32_t now = atomic_load<Scope::kDevice>(&releases); now != seen) {
      seen = now;
      naps = 0;
      local = try_to_allocate(bytes);
    }
  }
  if (local == nullptr) {
    fail(
        "the device's heap has no room for a local that is large, of variable length or shared by "
        "a team; raise LIBOMPTARGET_HEAP_SIZE");
  }
  return local;
}

}  // namespace

extern "C" {

uint32_t __gantry_count_locals(HeapLocal** newest) {
  return *newest != nullptr ? (*newest)->count : 0;
}

[[gnu::noinline]] void* __gantry_push_local(HeapLocal** newest, uint64_t bytes,
                                            uint64_t alignment) {
  bytes = min(bytes, kMaxHeapBytes) + sizeof(HeapLocal) + alignment;
  HeapLocal* local = allocate_patiently(bytes);
  local->earlier = *newest;
  local->count = __gantry_count_locals(newest) + 1;
  *newest = local;
  return __builtin_align_up(reinterpret_cast<char*>(local + 1), alignment);
}

// Leaves the first `count`.
[[gnu::noinline]] void __gantry_pop_locals(HeapLocal** newest, uint32_t count) {
  while (__gantry_count_locals(newest) > count) {
    const HeapLocal local = **newest;
    release(*newest, local.bytes);
    *newest = local.earlier;
    leave(local.is_in_reserve, local.bytes);
    atomic_add<Scope::kDevice>(&releases, 1U);
  }
}

// `bytes` covers the next call, and the report.
[[gnu::noinline]] void __gantry_check_stack(uint32_t bytes) {
  if (__gantry_stack_bytes != 0 && !stack_has_room(bytes, __gantry_stack_bytes)) {
    fail("a thread's stack is too small for its recursion; raise LIBOMPTARGET_STACK_SIZE");
  }
}

[[noreturn, gnu::noinline]] void __gantry_stop_recursion() {
  fail("a thread's stack is too small for its recursion, and on this GPU its size is fixed");
}

}  // extern "C"
}  // namespace gantry::device
