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
};

namespace {

// Locals that have been released, by any thread.
uint32_t releases;

// A local lasts only as long as its call, so a full heap usually has room again soon. That is given
// up on once no thread has released one for about two seconds.
void* allocate_patiently(uint64_t bytes) {
  constexpr uint32_t kNapMicroseconds = 200;
  constexpr uint32_t kMostNaps = 10000;
  const bool can_fit = bytes <= __gantry_device_environment.heap.words * kBytesPerHeapWord;
  uint32_t seen = atomic_load<Scope::kDevice>(&releases);
  void* address = allocate(bytes);
  for (uint32_t naps = 0; address == nullptr && can_fit && naps < kMostNaps; ++naps) {
    sleep_for(kNapMicroseconds);
    if (uint32_t now = atomic_load<Scope::kDevice>(&releases); now != seen) {
      seen = now;
      naps = 0;
      address = allocate(bytes);
    }
  }
  if (address == nullptr) {
    fail(
        "the device's heap has no room for a local that is large, of variable length or shared by "
        "a team; raise LIBOMPTARGET_HEAP_SIZE");
  }
  return address;
}

}  // namespace

extern "C" {

uint32_t __gantry_count_locals(HeapLocal** newest) {
  return *newest != nullptr ? (*newest)->count : 0;
}

[[gnu::noinline]] void* __gantry_push_local(HeapLocal** newest, uint64_t bytes,
                                            uint64_t alignment) {
  bytes = min(bytes, kMaxHeapBytes) + sizeof(HeapLocal) + alignment;
  auto* local = static_cast<HeapLocal*>(allocate_patiently(bytes));
  *local = {*newest, bytes, __gantry_count_locals(newest) + 1};
  *newest = local;
  return __builtin_align_up(reinterpret_cast<char*>(local + 1), alignment);
}

// Leaves the first `count`.
[[gnu::noinline]] void __gantry_pop_locals(HeapLocal** newest, uint32_t count) {
  while (__gantry_count_locals(newest) > count) {
    HeapLocal* local = *newest;
    *newest = local->earlier;
    release(local, local->bytes);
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
  fail("a thread's stack is too small for its recursion round a barrier or a parallel region");
}

}  // extern "C"
}  // namespace gantry::device
