// Barriers, and the constructs that pick one thread of a team.
#include "device/libc/heap.h"
#include "device/openmp/team.h"
#include "device/openmp/unfinished_tasks.h"

namespace gantry::device {
namespace {

// Assigns each variable of the second list to that of the first.
using CopyVariables = void (*)(void** to, void** from);

// A copy of a list of variables that every thread can read. Those on the owner's stack move to the
// heap, behind the list. The compiler does not tell their sizes, so each gets an upper bound.
class VisibleVariables {
 public:
  VisibleVariables(void** variables, uint64_t count, CopyVariables copy)
      : bytes_(room_for(count * sizeof(void*))) {
    uint64_t offset = bytes_;
    for (uint64_t i = 0; i < count; ++i) {
      bytes_ += room_for(private_extent(variables[i]));
    }
    list_ = static_cast<void**>(allocate_or_fail(bytes_));
    // An assignment operator reads its target, and zeros are the likeliest to pass for an object.
    __builtin_memset(static_cast<void*>(list_), 0, bytes_);
    for (uint64_t i = 0; i < count; ++i) {
      uint64_t room = room_for(private_extent(variables[i]));
      list_[i] = room == 0 ? variables[i] : reinterpret_cast<char*>(list_) + offset;
      offset += room;
    }
    copy(list_, variables);
  }

  void** list() const { return list_; }
  uint64_t bytes() const { return bytes_; }

 private:
  static uint64_t room_for(uint64_t bytes) {
    return divide_up(bytes, kGranuleBytes) * kGranuleBytes;
  }

  uint64_t bytes_;
  void** list_;
};

}  // namespace

extern "C" {

GANTRY_INLINE void __kmpc_barrier(Ident*, int32_t) {
  await_all_tasks();
  team_barrier();
}

void __kmpc_flush(Ident*) {
  fence(Scope::kDevice);
}

GANTRY_INLINE int32_t __kmpc_masked(Ident*, int32_t, int32_t filter) {
  return current_team().rank == static_cast<uint32_t>(filter) ? 1 : 0;
}

GANTRY_INLINE int32_t __kmpc_master(Ident* location, int32_t thread) {
  return __kmpc_masked(location, thread, 0);
}

GANTRY_INLINE int32_t __kmpc_single(Ident* location, int32_t thread) {
  return __kmpc_masked(location, thread, 0);
}

void __kmpc_end_masked(Ident*, int32_t) {}
void __kmpc_end_master(Ident*, int32_t) {}
void __kmpc_end_single(Ident*, int32_t) {}

void __kmpc_copyprivate(Ident*, int32_t, uint64_t list_bytes, void** variables, CopyVariables copy,
                        int32_t ran_single) {
  if (current_team().size == 1) {
    return;
  }
  bool is_source = ran_single != 0;
  void** source = nullptr;
  uint64_t bytes = 0;
  if (is_source) {
    VisibleVariables visible(variables, list_bytes / sizeof(void*), copy);
    source = visible.list();
    bytes = visible.bytes();
  }
  source = reinterpret_cast<void**>(team_broadcast(reinterpret_cast<uintptr_t>(source), is_source));
  if (!is_source) {
    copy(variables, source);
  }
  team_barrier();
  if (is_source) {
    release(static_cast<void*>(source), bytes);
  }
}

// Cancellation is never enabled on a device, so these only ever let the construct go on.
int32_t __kmpc_cancel(Ident*, int32_t, int32_t /*construct*/) {
  return 0;
}

int32_t __kmpc_cancellationpoint(Ident*, int32_t, int32_t /*construct*/) {
  return 0;
}

GANTRY_INLINE int32_t __kmpc_cancel_barrier(Ident* location, int32_t thread) {
  __kmpc_barrier(location, thread);
  return 0;
}

}  // extern "C"
}  // namespace gantry::device
